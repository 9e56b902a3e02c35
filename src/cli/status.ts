import { formatStatus } from '../report/status.js';
import { formatDuration } from '../pools/status/judge.js';
import { UsageError } from '../base/errors.js';
import { plural } from '../base/text.js';
import { formatJson } from '../report/json.js';
import { ALL_NAMESPACES } from '../adapters/kubectl.js';
import { EXIT, type Command } from './command.js';
import { ALL_NAMESPACES_FLAG, CLUSTER_FLAGS, connect, durationFlag } from './connect.js';
import { print } from './io.js';
import { chosenFormat, formatFlag, stdoutPaint } from './output.js';
import { poolWatcher } from '../commands/status/look.js';
import { follow } from './progress.js';

const FORMATS = ['text', 'json'] as const;
const STALLED_AFTER = '15m';

export const command: Command = {
  usage: 'talos-hash status',
  flags: {
    wait: { value: 'DURATION', help: 'follow the pools until none is in progress, and exit with 1 after this long' },
    'stalled-after': {
      value: 'DURATION',
      help: `call a pool stalled after this long with no progress (default ${STALLED_AFTER})`,
    },
    format: formatFlag(FORMATS),
    ...ALL_NAMESPACES_FLAG,
    ...CLUSTER_FLAGS,
  },
  async run(args) {
    if (args.operands.length > 0) throw new UsageError('status takes no operand; choose pools with --namespace or -A');
    const format = chosenFormat(args, FORMATS);
    const stalledAfter = durationFlag(args, 'stalled-after', STALLED_AFTER);
    const wait = args.has('wait') ? durationFlag(args, 'wait', '0') : undefined;
    const { cluster, scope } = await connect(args);

    const look = await poolWatcher(cluster, scope, stalledAfter);
    const pools = await (wait === undefined ? look() : follow(look, wait));
    const unfinished = wait === undefined ? 0 : pools.filter(({ inProgress }) => inProgress).length;
    const timedOut = unfinished > 0;
    const ok = !timedOut && !pools.some(({ needsAttention }) => needsAttention);

    const everywhere = scope === ALL_NAMESPACES;
    if (format === 'json') {
      print(formatJson({ context: cluster.context, namespace: everywhere ? null : scope, ok, timedOut, pools }));
    } else {
      print(formatStatus(pools, everywhere, await stdoutPaint()));
      if (timedOut)
        print(`Gave up after ${formatDuration(wait ?? 0)}, with ${plural(unfinished, 'pool')} in progress.\n`);
    }
    return ok ? EXIT.fine : EXIT.findings;
  },
};
