import { UsageError } from '../../lib/errors.js';
import { GATES, readGates, trippedGates } from '../../release/fail-on.js';
import type { Diff } from '../../release/results.js';
import { formatDiffMarkdown } from '../../release/report/markdown.js';
import { formatDiff, formatTripped } from '../../release/report/text.js';
import { formatJson } from '../../lib/format.js';
import { diffStreams } from './helmreleases.js';
import { EXIT, type Command, type ExitStatus } from '../cli/command.js';
import type { Arguments, Flags } from '../cli/flags.js';
import { GITOPS_FLAGS, gitOpsRequest, givenFrom, OLD_GITOPS_FLAGS, takeOperands } from '../cli/gitops.js';
import { system } from '../../system/system.js';
import { print, readStreams, say } from '../../system/terminal.js';
import { AS_IS_FLAG, OPTION_FLAGS, optionsFrom, SHOW_SECRETS_FLAG } from '../cli/options.js';
import { chosenFormat, formatFlag, stdoutPaint } from '../cli/output.js';

const FORMATS = ['text', 'json', 'markdown'] as const;

export const FAIL_ON_FLAG: Flags = {
  'fail-on': { value: 'LIST', help: `exit with 3 on any of these effects: ${GATES.join(', ')}` },
};

export const DIFF_FLAGS: Flags = {
  format: formatFlag(FORMATS),
  'exit-code': { help: 'exit with 3 when a pool would roll' },
  ...FAIL_ON_FLAG,
  ...SHOW_SECRETS_FLAG,
};

/** Checks its flags before `compare` does any work. */
export async function printDiff(args: Arguments, compare: () => Promise<Diff>): Promise<ExitStatus> {
  const format = chosenFormat(args, FORMATS);
  const gates = readGates(args.all('fail-on'));
  const diff = await compare();
  const tripped = trippedGates(diff.pools, gates);
  formatTripped(tripped).forEach((line) => say(line));
  if (format === 'text') print(formatDiff(diff, await stdoutPaint()));
  else print(format === 'json' ? formatJson(diff) : formatDiffMarkdown(diff));
  if (!diff.ok) return EXIT.findings;
  return tripped.length > 0 || (diff.rolls && args.has('exit-code')) ? EXIT.rolls : EXIT.fine;
}

export const command: Command = {
  usage: 'talos-hash diff OLD NEW [-- HELM ARGUMENTS]',
  flags: { ...AS_IS_FLAG, ...DIFF_FLAGS, ...GITOPS_FLAGS, ...OLD_GITOPS_FLAGS, ...OPTION_FLAGS },
  passesOn: true,
  run: (args) =>
    printDiff(args, async () => {
      takeOperands(args, 2);
      if (args.operands.length !== 2) throw new UsageError('diff takes two streams: talos-hash diff OLD NEW');
      const request = { ...gitOpsRequest(args, optionsFrom(args)), givenForOld: givenFrom(args, 'old-') };
      const [before = '', after = ''] = await readStreams(args.operands);
      return diffStreams({ ...request, inputs: [before, after] }, system);
    }),
};
