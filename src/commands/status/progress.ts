import { formatDuration } from '../../lib/text.js';
import type { Progress } from './wait.js';
import { keyInAnyGroup } from '../../lib/kube/identity.js';
import { progressLine, verdictTally } from './text.js';
import { isTerminal, printError, STDERR } from '../../system/terminal.js';

/** For a log: one line each time a pool changes. */
function plainProgress(): Progress {
  const last = new Map<string, string>();
  return {
    show(pools) {
      for (const pool of pools) {
        const key = keyInAnyGroup(pool);
        const line = progressLine(pool);
        const hasChanged = last.has(key) ? last.get(key) !== line : pool.verdict !== 'current';
        if (hasChanged) printError(`${line}\n`);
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
      const lines = [...unsettled.map(progressLine), `${verdictTally(pools)}; ${formatDuration(secondsLeft)} left`];
      clear();
      printError(lines.map((line) => `${line.slice(0, columns - 1)}\n`).join(''));
      drawn = lines.length;
    },
    clear,
  };
}

export async function stderrProgress(): Promise<Progress> {
  return process.env.TERM !== 'dumb' && (await isTerminal(STDERR)) ? liveProgress() : plainProgress();
}
