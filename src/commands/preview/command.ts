import { preview } from './preview.js';
import { formatFindings } from '../../lib/format.js';
import { EXIT, type Command } from '../cli/command.js';
import { print, printError, readOneStream } from '../../system/terminal.js';
import { OPTION_FLAGS, optionsFrom, SHOW_SECRETS_FLAG } from '../cli/options.js';

export const command: Command = {
  usage: 'talos-hash preview [FILE] --template NAME [--server NAME]',
  flags: {
    template: { value: 'NAME', help: 'a TalosConfigTemplate, by either of its names, or a TalosControlPlane' },
    server: { value: 'NAME', help: "also apply this Sidero Server's patches" },
    ...SHOW_SECRETS_FLAG,
    ...OPTION_FLAGS,
  },
  async run(args) {
    const options = optionsFrom(args);
    const input = await readOneStream(args.operands, 'preview takes one stream');
    const { findings, text } = preview({
      input,
      options,
      template: args.last('template'),
      server: args.last('server'),
    });
    printError(formatFindings(findings));
    if (text === undefined) return EXIT.findings;
    print(text);
    return EXIT.fine;
  },
};
