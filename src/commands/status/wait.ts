import { UsageError } from '../../lib/errors.js';
import type { PoolStatus } from './verdict.js';
import type { Clock } from '../../system/clock.js';
import type { Say } from '../../system/terminal.js';

/** A roll outlasts a restart of the API server, and so should the wait. */
const FAILURES_BORNE = 2;
const PAUSE_MS = { first: 1000, longest: 10_000 };

export interface Progress {
  show(pools: readonly PoolStatus[], secondsLeft: number): void;
  clear(): void;
}

export interface WaitPorts {
  clock: Clock;
  progress: Progress;
  say: Say;
}

/** Looks until no pool is in progress or the time is up, and returns the last look. */
export async function waitForPools(
  look: () => Promise<PoolStatus[]>,
  seconds: number,
  { clock, progress, say }: WaitPorts,
  endsWait: (pool: PoolStatus) => boolean = () => false,
): Promise<PoolStatus[]> {
  const deadline = clock.now() + seconds * 1000;
  const left = (): number => Math.max(0, deadline - clock.now());
  let pools = await look();
  let failures = 0;
  progress.show(pools, left() / 1000);
  for (
    let pause = PAUSE_MS.first;
    pools.some(({ inProgress }) => inProgress) && !pools.some(endsWait) && left() > 0;
    pause *= 1.5
  ) {
    await clock.sleep(Math.min(pause, PAUSE_MS.longest, left()));
    try {
      pools = await look();
      failures = 0;
      progress.show(pools, left() / 1000);
    } catch (error) {
      progress.clear();
      if (!(error instanceof UsageError) || ++failures > FAILURES_BORNE || left() === 0) throw error;
      say(`Trying again: ${error.message.trim().split('\n').at(-1)}`);
    }
  }
  progress.clear();
  return pools;
}
