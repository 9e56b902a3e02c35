import { UsageError } from '../base/errors.js';
import type { Diff } from '../rename/results.js';
import { formatDiff, formatDiffMarkdown } from '../report/diff.js';
import { formatJson } from '../report/json.js';
import { runDiff } from '../commands/diff.js';
import { EXIT, type Command, type ExitStatus } from './command.js';
import type { Arguments, Flags } from './flags.js';
import { print, readStreams } from './io.js';
import { AS_IS_FLAG, OPTION_FLAGS, optionsFrom, SHOW_SECRETS_FLAG } from './options.js';
import { chosenFormat, formatFlag, stdoutPaint } from './output.js';

const FORMATS = ['text', 'json', 'markdown'] as const;

export const DIFF_FLAGS: Flags = {
  format: formatFlag(FORMATS),
  'exit-code': { help: 'exit with 3 when a pool would roll' },
  ...SHOW_SECRETS_FLAG,
};

/** Checks the format before `compare` does any work. */
export async function printDiff(args: Arguments, compare: () => Promise<Diff>): Promise<ExitStatus> {
  const format = chosenFormat(args, FORMATS);
  const diff = await compare();
  if (format === 'text') print(formatDiff(diff, await stdoutPaint()));
  else print(format === 'json' ? formatJson(diff) : formatDiffMarkdown(diff));
  if (!diff.ok) return EXIT.findings;
  return diff.rolls && args.has('exit-code') ? EXIT.rolls : EXIT.fine;
}

export const command: Command = {
  usage: 'talos-hash diff OLD NEW',
  flags: { ...AS_IS_FLAG, ...DIFF_FLAGS, ...OPTION_FLAGS },
  run: (args) =>
    printDiff(args, async () => {
      if (args.operands.length !== 2) throw new UsageError('diff takes two streams: talos-hash diff OLD NEW');
      const options = optionsFrom(args);
      const [before = '', after = ''] = await readStreams(args.operands);
      return runDiff(before, after, options);
    }),
};
