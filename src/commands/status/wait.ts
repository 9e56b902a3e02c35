import { UsageError } from '../../lib/errors.js';
import type { PoolStatus } from './verdict.js';
import type { Clock } from '../../system/clock.js';
import type { Say } from '../../system/terminal.js';

/** How often in a row to read the cluster again after a failure, so that a restart of the API server does not end a wait. */
const MAX_RETRIES = 2;
const POLL_INTERVAL_MS = { first: 1000, longest: 10_000 };

/** Shows the pools while a wait goes on. */
export interface Progress {
  show(pools: readonly PoolStatus[], secondsLeft: number): void;
  clear(): void;
}

export interface WaitSystem {
  clock: Clock;
  progress: Progress;
  say: Say;
}

/** Reads the pools until none is in progress, one `endsWait`, or the time is up. Returns their last status. */
export async function waitForPools(
  readStatus: () => Promise<PoolStatus[]>,
  seconds: number,
  { clock, progress, say }: WaitSystem,
  endsWait: (pool: PoolStatus) => boolean = () => false,
): Promise<PoolStatus[]> {
  const deadline = clock.now() + seconds * 1000;
  const timeLeft = (): number => Math.max(0, deadline - clock.now());
  let pools = await readStatus();
  let failures = 0;
  progress.show(pools, timeLeft() / 1000);
  for (
    let interval = POLL_INTERVAL_MS.first;
    pools.some(({ inProgress }) => inProgress) && !pools.some(endsWait) && timeLeft() > 0;
    interval *= 1.5
  ) {
    await clock.sleep(Math.min(interval, POLL_INTERVAL_MS.longest, timeLeft()));
    try {
      pools = await readStatus();
      failures = 0;
      progress.show(pools, timeLeft() / 1000);
    } catch (error) {
      progress.clear();
      if (!(error instanceof UsageError) || ++failures > MAX_RETRIES || timeLeft() === 0) throw error;
      say(`Trying again: ${error.message.trim().split('\n').at(-1)}`);
    }
  }
  progress.clear();
  return pools;
}
