import { readInput, writeFile } from '../system/files.js';
import { UsageError } from '../lib/errors.js';
import { plural } from '../lib/text.js';
import { EMPTY_STREAM, refusalDocument } from '../render/helm-refusal.js';
import { readPrevious } from '../render/carry.js';
import { runRender } from '../render/render.js';
import { formatJson, formatFindings } from '../lib/format.js';
import { EXIT, type Command, type ExitStatus } from './cli/command.js';
import { print, printError } from '../system/terminal.js';
import { OPTION_FLAGS, optionsFrom } from './cli/options.js';

/** Other plugins, such as helm-diff, start us with their own name in this variable. */
export function isHelm4Plugin(): boolean {
  return process.env.HELM_PLUGIN_NAME === 'talos-hash';
}

/** Fails the run in the one way that shows the user why. */
export function refuse(report: string, status: ExitStatus): ExitStatus {
  if (!isHelm4Plugin()) {
    printError(report);
    return status;
  }
  print(refusalDocument(report));
  return EXIT.fine;
}

export const render: Command = {
  usage: 'talos-hash [OPTIONS] < STREAM\n       talos-hash COMMAND [ARGUMENTS]',

  flags: {
    ...OPTION_FLAGS,
    previous: { value: 'FILE', help: 'emit the output of "talos-hash previous" again, so that rollback works' },
    report: { value: 'FILE', help: 'also write the JSON report there' },
  },
  run(args) {
    const options = optionsFrom(args);
    const file = args.last('previous');
    if (file === '-') throw new UsageError('--previous needs a file, since stdin carries the stream');
    const previous = file === undefined ? [] : readPrevious(readInput(file), file, options.namespace);
    const input = readInput('-');
    const { report, output } = runRender(input, { ...options, outputOnly: true }, previous);
    const reportFile = args.last('report');
    if (reportFile !== undefined) writeFile(reportFile, formatJson(report));

    const findings = formatFindings(report.findings);
    if (!output)
      return refuse(
        `${findings}\ntalos-hash refused the render: ${plural(report.findings.length, 'finding')}\n`,
        EXIT.findings,
      );
    printError(findings);
    print(isHelm4Plugin() && output.text.trim() === '' ? EMPTY_STREAM : output.encode(output.text));
    return EXIT.fine;
  },
};
