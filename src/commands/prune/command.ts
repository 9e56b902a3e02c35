import { clock } from '../../system/clock.js';
import { UsageError } from '../../lib/errors.js';
import { prune } from './prune.js';
import type { PrunePolicy } from './decide.js';
import { formatJson } from '../../lib/format.js';
import { formatPrune } from './text.js';
import { EXIT, type Command } from '../cli/command.js';
import { ALL_NAMESPACES_FLAG, CLUSTER_FLAGS, connect, durationFlag } from '../cli/connect.js';
import { Arguments, type Flags } from '../cli/flags.js';
import { print, say } from '../../system/terminal.js';
import { chosenFormat, formatFlag } from '../cli/output.js';

const FORMATS = ['text', 'json'] as const;

export const PRUNE_POLICY_FLAGS: Flags = {
  'min-age': { value: 'DURATION', help: 'keep templates younger than this (default 1h)' },
  'keep-last': { value: 'N', help: 'keep the N newest unused templates of each source name (default 2)' },
};

export function policyFrom(args: Arguments): PrunePolicy {
  const keepLast = args.last('keep-last') ?? '2';
  if (!/^\d{1,9}$/.test(keepLast)) throw new UsageError(`--keep-last takes a whole number, not "${keepLast}"`);
  return { minAgeSeconds: durationFlag(args, 'min-age', '1h'), keepLast: Number(keepLast) };
}

export const command: Command = {
  usage: 'talos-hash prune [--yes]',
  flags: {
    yes: { help: 'delete; without it, only say what would go' },
    ...PRUNE_POLICY_FLAGS,
    format: formatFlag(FORMATS),
    ...ALL_NAMESPACES_FLAG,
    ...CLUSTER_FLAGS,
  },
  async run(args) {
    if (args.operands.length > 0) throw new UsageError('prune takes no operand: it judges a whole namespace');
    const format = chosenFormat(args, FORMATS);
    const policy = policyFrom(args);
    const { cluster, scope } = await connect(args);
    const report = await prune({ scope, policy, deletes: args.has('yes') }, { cluster, clock, say });
    print(format === 'json' ? formatJson(report) : formatPrune(report));
    if (report.error !== null) throw new UsageError(`prune stopped: ${report.error}`);
    return EXIT.fine;
  },
};
