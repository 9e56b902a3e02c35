import { clock } from '../adapters/clock.js';
import { UsageError } from '../base/errors.js';
import { formatDuration, plural } from '../base/text.js';
import { status } from '../commands/status/status.js';
import { ALL_NAMESPACES } from '../ports/cluster.js';
import { formatJson } from '../report/json.js';
import { formatStatus } from '../report/status.js';
import { EXIT, type Command } from './command.js';
import { ALL_NAMESPACES_FLAG, CLUSTER_FLAGS, connect, durationFlag } from './connect.js';
import { Arguments, type Flags } from './flags.js';
import { print, say } from './io.js';
import { chosenFormat, formatFlag, stdoutPaint } from './output.js';
import { stderrProgress } from './progress.js';

const FORMATS = ['text', 'json'] as const;
const STALLED_AFTER = '15m';

export const STALLED_AFTER_FLAG: Flags = {
  'stalled-after': {
    value: 'DURATION',
    help: `call a pool stalled after this long with no progress (default ${STALLED_AFTER})`,
  },
};

export const stalledAfterFrom = (args: Arguments): number => durationFlag(args, 'stalled-after', STALLED_AFTER);

export const command: Command = {
  usage: 'talos-hash status',
  flags: {
    wait: { value: 'DURATION', help: 'follow the pools until none is in progress, and exit with 1 after this long' },
    ...STALLED_AFTER_FLAG,
    format: formatFlag(FORMATS),
    ...ALL_NAMESPACES_FLAG,
    ...CLUSTER_FLAGS,
  },
  async run(args) {
    if (args.operands.length > 0) throw new UsageError('status takes no operand; choose pools with --namespace or -A');
    const format = chosenFormat(args, FORMATS);
    const stalledAfterSeconds = stalledAfterFrom(args);
    const waitSeconds = args.has('wait') ? durationFlag(args, 'wait', '0') : undefined;
    const { cluster, scope } = await connect(args);
    const ports = { cluster, clock, say, progress: await stderrProgress() };
    const result = await status({ scope, stalledAfterSeconds, waitSeconds }, ports);

    if (format === 'json') print(formatJson(result));
    else {
      print(formatStatus(result.pools, scope === ALL_NAMESPACES, await stdoutPaint()));
      const unfinished = plural(result.pools.filter(({ inProgress }) => inProgress).length, 'pool');
      if (result.timedOut)
        print(`Gave up after ${formatDuration(waitSeconds ?? 0)}, with ${unfinished} in progress.\n`);
    }
    return result.ok ? EXIT.fine : EXIT.findings;
  },
};
