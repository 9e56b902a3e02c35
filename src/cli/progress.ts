import { setTimeout as sleep } from 'node:timers/promises';
import { progressLine, tally } from '../report/status.js';
import { formatDuration, type PoolStatus } from '../pools/status/judge.js';
import { UsageError } from '../base/errors.js';
import { oneLine } from '../report/text.js';
import { isTerminal, printError, STDERR } from './io.js';

/** A roll outlasts a restart of the API server, and so should the wait. */
const FAILURES_BORNE = 2;
const PAUSE_MS = { first: 1000, longest: 10_000 };

interface Progress {
  show(pools: readonly PoolStatus[], secondsLeft: number): void;
  clear(): void;
}

/** For a log: one line each time a pool changes. */
function plainProgress(): Progress {
  const last = new Map<string, string>();
  return {
    show(pools) {
      for (const pool of pools) {
        const key = `${pool.kind}/${pool.namespace}/${pool.name}`;
        const line = progressLine(pool);
        const isNews = last.has(key) ? last.get(key) !== line : pool.verdict !== 'current';
        if (isNews) printError(`${line}\n`);
        last.set(key, line);
      }
    },
    clear() {},
  };
}

/** For a terminal: drawn over itself, and cut to the screen, since a line that wraps or scrolls cannot be erased. */
function liveProgress(): Progress {
  let drawn = 0;
  const clear = (): void => {
    if (drawn > 0) printError(`\x1b[${drawn}A\x1b[J`);
    drawn = 0;
  };
  return {
    show(pools, secondsLeft) {
      const [columns, rows] = [process.stderr.columns || 80, process.stderr.rows || 24];
      const unsettled = pools.filter(({ verdict }) => verdict !== 'current').slice(0, Math.max(0, rows - 2));
      const lines = [...unsettled.map(progressLine), `${tally(pools)}; ${formatDuration(secondsLeft)} left`];
      clear();
      printError(lines.map((line) => `${line.slice(0, columns - 1)}\n`).join(''));
      drawn = lines.length;
    },
    clear,
  };
}

/** Looks until no pool is in progress or the time is up, and returns the last look. */
export async function follow(look: () => Promise<PoolStatus[]>, seconds: number): Promise<PoolStatus[]> {
  const deadline = performance.now() + seconds * 1000;
  const left = (): number => Math.max(0, deadline - performance.now());
  const progress = process.env.TERM !== 'dumb' && (await isTerminal(STDERR)) ? liveProgress() : plainProgress();
  let pools = await look();
  let failures = 0;
  progress.show(pools, left() / 1000);
  for (let pause = PAUSE_MS.first; pools.some(({ inProgress }) => inProgress) && left() > 0; pause *= 1.5) {
    await sleep(Math.min(pause, PAUSE_MS.longest, left()));
    try {
      pools = await look();
      failures = 0;
      progress.show(pools, left() / 1000);
    } catch (error) {
      progress.clear();
      if (!(error instanceof UsageError) || ++failures > FAILURES_BORNE || left() === 0) throw error;
      printError(`Trying again: ${oneLine(error.message.trim().split('\n').at(-1) ?? '')}\n`);
    }
  }
  progress.clear();
  return pools;
}
