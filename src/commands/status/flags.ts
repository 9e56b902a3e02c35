// The flag that `upgrade` has too.
import { durationFlag, type Arguments, type Flags } from '../cli/flags.js';

const STALLED_AFTER = '15m';

export const STALLED_AFTER_FLAG: Flags = {
  'stalled-after': {
    value: 'DURATION',
    help: `call a pool stalled after this long with no progress (default ${STALLED_AFTER})`,
  },
};

export const stalledAfterFrom = (args: Arguments): number => durationFlag(args, 'stalled-after', STALLED_AFTER);
