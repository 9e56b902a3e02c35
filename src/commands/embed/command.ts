import { system } from '../../system/system.js';
import { UsageError } from '../../lib/errors.js';
import { embed } from './embed.js';
import { LIBRARY_LINES } from '../../gitops/embed/heredocs.js';
import { formatFindings, paragraphs } from '../../lib/format.js';
import { EXIT, type Command } from '../cli/command.js';
import { printError, say } from '../../system/terminal.js';
import { keysStoredIn } from '../../config/options.js';
import { optionFlags, optionsFrom } from '../cli/options.js';

export const command: Command = {
  usage: 'talos-hash embed CHART --output PATH [OPTIONS] [-- HELM PULL ARGUMENTS]',
  flags: {
    output: { value: 'PATH', short: 'o', help: 'the folder to write, or an archive if it ends in .tgz' },
    version: { value: 'VERSION', help: 'the version of a chart reference' },
    ...optionFlags(keysStoredIn('chart')),
    'no-lookup': { help: 'never read the cluster: no adoption, and no templates carried for rollback' },
  },
  passesOn: true,
  async run(args) {
    const [chart, ...more] = args.operands;
    const output = args.last('output');
    if (!chart || more.length > 0 || output === undefined)
      throw new UsageError('give one chart and --output; see --help');
    if (output === '-') throw new UsageError('--output needs a folder or a .tgz file');
    const helmArgs = [...args.all('version').map((version) => `--version=${version}`), ...args.passedOn];
    const options = { ...optionsFrom(args), ...(args.has('no-lookup') && { lookup: false }) };
    const { name, findings } = await embed({ chart, helmArgs, output, options }, system);
    if (findings.length > 0) {
      printError(paragraphs(formatFindings(findings), LIBRARY_LINES));
      return EXIT.findings;
    }
    say(`Wrote the chart ${name} to ${output}`);
    return EXIT.fine;
  },
};
