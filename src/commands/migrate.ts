import { InputError } from '../lib/errors.js';
import { ConfigFailure } from '../talos/config.js';
import { migrate, type Message } from '../talos/migrate/migrate.js';
import { decode } from '../lib/yaml/encoding.js';
import { EXIT, type Command } from './cli/command.js';
import { printVerbatim, readOneStream, say } from '../system/terminal.js';

function printMessages(label: string, messages: readonly Message[]): void {
  for (const { path, line, text } of messages) say(`${label}: ${path} (line ${line}): ${text}`);
}

export const command: Command = {
  usage: 'talos-hash migrate [FILE]',
  flags: {
    'all-links-named': { help: 'no NIC relies on default DHCP: move links even if none has DHCP or a default route' },
  },
  async run(args) {
    const bytes = await readOneStream(args.operands, 'migrate takes one machine config or patch');
    try {
      const input = decode(bytes);
      const { text, unmigrated, notes } = migrate(input.text, { allLinksNamed: args.has('all-links-named') });
      printVerbatim(input.encode(text));
      printMessages('note', notes);
      printMessages('not migrated', unmigrated);
      return unmigrated.length > 0 ? EXIT.findings : EXIT.fine;
    } catch (error) {
      // The usual advice for unreadable YAML is about Helm, which has no part here.
      if (!(error instanceof ConfigFailure || error instanceof InputError)) throw error;
      say(`talos-hash: cannot migrate: ${error.message}`);
      return EXIT.findings;
    }
  },
};
