import { waitForPools } from '../../../src/commands/status/wait.js';
import { ClusterError } from '../../../src/system/kubectl/cluster.js';

const [ROLLING, CURRENT] = [true, false].map((inProgress) => [{ name: 'a', inProgress }]);

/** Waits for a pool that is current after ten minutes, on a clock of its own. `failureAt` gets the seconds so far. */
function watch(failureAt, seconds = 3600) {
  const seen = { now: 0, said: [], outageSeconds: 0 };
  const system = {
    clock: { now: () => seen.now * 1000, sleep: async (milliseconds) => void (seen.now += milliseconds / 1000) },
    progress: { show() {}, clear() {} },
    say: (line) => seen.said.push(line),
  };
  const read = async (outageSeconds) => {
    const failure = failureAt(seen.now);
    if (failure) throw new ClusterError(failure, failure);
    seen.outageSeconds = outageSeconds;
    return seen.now < 600 ? ROLLING : CURRENT;
  };
  return { seen, ended: waitForPools(read, seconds, system) };
}

test.each([0, 30])('an outage that begins at %ds does not end a wait, nor count towards a stall', async (start) => {
  // A server that is starting refuses everyone at first.
  const { seen, ended } = watch(
    (now) => now >= start && now < start + 120 && (now < start + 100 ? 'unreachable' : 'forbidden'),
  );
  expect(await ended).toBe(CURRENT);
  expect(seen.said).toEqual(['Trying again: unreachable', 'Trying again: forbidden']);
  expect(Math.abs(seen.outageSeconds - 120)).toBeLessThanOrEqual(10);
});

test.each([
  ['after five minutes', 3600, 301],
  ['when its own time is up', 60, 60],
])('a cluster that stays away ends it %s', async (_, seconds, endsAt) => {
  const { seen, ended } = watch((now) => now > 0 && 'unreachable', seconds);
  await expect(ended).rejects.toThrow('unreachable');
  expect(seen.now).toBeCloseTo(endsAt);
});

test('an account that may not list the pools is told at once', async () => {
  const { seen, ended } = watch(() => 'forbidden');
  await expect(ended).rejects.toThrow('forbidden');
  expect(seen.now).toBe(0);
});
