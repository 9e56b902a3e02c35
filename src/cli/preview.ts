import { machineConfigs } from '../rename/checks/machine-config.js';
import { UsageError } from '../base/errors.js';
import { fails, toFindings } from '../findings/finding.js';
import { formatFindings } from '../report/text.js';
import { previewOf } from '../commands/preview.js';
import { runRender } from '../rename/render.js';
import { EXIT, type Command } from './command.js';
import { print, printError, readStreams } from './io.js';
import { OPTION_FLAGS, optionsFrom, SHOW_SECRETS_FLAG } from './options.js';

export const command: Command = {
  usage: 'talos-hash preview [FILE] --template NAME [--server NAME]',
  flags: {
    template: { value: 'NAME', help: 'a TalosConfigTemplate, by either of its names, or a TalosControlPlane' },
    server: { value: 'NAME', help: "also apply this Sidero Server's patches" },
    ...SHOW_SECRETS_FLAG,
    ...OPTION_FLAGS,
  },
  async run(args) {
    if (args.operands.length > 1) throw new UsageError('preview takes one stream');
    const options = optionsFrom(args);
    const [input = ''] = await readStreams([args.operands[0] ?? '-']);
    const { renaming, report } = runRender(input, options);
    if (!renaming) {
      printError(formatFindings(report.findings));
      return EXIT.findings;
    }
    const { text, involved, machine } = previewOf(renaming, args.last('template'), args.last('server'));
    const unreadable = renaming.problems.filter(
      ({ code, resource }) => code === 'invalid-config-patch' || involved.includes(resource),
    );
    const findings = toFindings([...unreadable, ...machineConfigs(renaming, [machine])], renaming.options);
    printError(formatFindings(findings));
    if (fails(findings, renaming.options)) return EXIT.findings;
    print(text);
    return EXIT.fine;
  },
};
