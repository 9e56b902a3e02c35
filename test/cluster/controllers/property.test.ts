// For random edits, the Machines that go are those that plan counted. Each pool gets several in a row: one may leave it
// paused or outdated, so the next meets states that no single edit gives.
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { describeControllers, IS_REAL } from '../../support/controllers/index.js';
import { lossesIn, releaseIn } from '../../support/controllers/release.js';
import { autoscaled, CLUSTER, PAUSED, workers } from '../../support/pools.js';
import { succeed } from '../../support/programs.js';
import { LONG, SEED } from '../../support/runs.js';

/** The pools are in one release, and are edited side by side. */
const [POOLS, EDITS] = IS_REAL || LONG ? [25, 5] : [8, 2];

const rolling = (maxSurge, maxUnavailable) => ({ type: 'RollingUpdate', rollingUpdate: { maxSurge, maxUnavailable } });
const CHOICES = {
  disk: ['sda', 'sdb', 'sdc'],
  version: ['v1.34.1', '1.34.1', 'v1.34.2', null],
  failureDomain: [undefined, 'a'],
  replicas: [0, 1, 2, null],
  newHost: [false, true],
  labels: [undefined, { a: 'b' }],
  drainSeconds: [undefined, 30],
  after: [undefined, 'long ago', 'now', 'far off'],
  pause: [undefined, undefined, 'spec', 'annotation'],
  strategy: [undefined, rolling(0, 1), rolling('100%', '50%'), { type: 'OnDelete' }],
  isAutoscaled: [false, true],
  name: ['same', 'same', 'same', 'other', 'none'],
};
const FIRST = { disk: 'sda', version: 'v1.34.1', name: 'same' };

const change = fc.oneof(
  ...Object.entries(CHOICES).map(([key, values]) => fc.constantFrom(...values.map((value) => [key, value]))),
);
/** An edit often undoes a hold, since that is when a change that waited takes its machines. */
const resumption = fc.constantFrom({}, { pause: undefined }, { pause: undefined, strategy: rolling(1, 0) });
const edit = fc
  .tuple(resumption, fc.array(change, { minLength: 2, maxLength: 4 }))
  .map(([resumed, changes]) => ({ ...resumed, ...Object.fromEntries(changes) }));
const history = fc.tuple(fc.record({ replicas: fc.constantFrom(1, 1, 2) }), ...Array(EDITS).fill(edit));

function objectsOf(index, { name: naming, pause, isAutoscaled, newHost, ...settings }, layout) {
  const name = `p${index}${naming === 'other' ? '-renamed' : ''}`;
  const annotations = { ...(pause === 'annotation' && { [PAUSED]: '' }), ...(isAutoscaled && autoscaled(1, 2)) };
  const more = { layout, annotations, paused: pause === 'spec' || undefined, host: newHost ? `${name}-b` : name };
  return naming === 'none' ? [] : workers(name, { ...settings, ...more });
}

for (const [layout, helmName] of [
  ['v1beta1', 'helm3'],
  ['v1beta2', 'helm4'],
].slice(IS_REAL || LONG ? 0 : 1))
  describeControllers(`random edits of ${layout} under ${helmName}`, { layout, programs: [helmName] }, (rig) => {
    test('cost the machines that plan counted', async () => {
      const seed = SEED + (layout === 'v1beta1' ? 1000 : 0);
      const histories = fc.sample(history, { seed, numRuns: POOLS, unbiased: true });
      const site = rig.site({ cluster: CLUSTER });
      const { plan, deploy } = releaseIn(site, helmName);
      let states = histories.map(([first]) => ({ ...FIRST, ...first }));
      const render = () => states.map((state, index) => objectsOf(index, state, layout));
      await deploy(render());
      expect(site.machines()).toHaveLength(states.reduce((sum, { replicas }) => sum + replicas, 0));

      const [wrong, effects] = [[], {}];
      let lostInAll = 0;
      for (let step = 1; step <= EDITS; step++) {
        // Creation times count whole seconds.
        await sleep(1000);
        const now = new Date().toISOString().replace(/\.\d+/, '');
        const times = { now, 'long ago': '2020-01-01T00:00:00Z', 'far off': '2099-01-01T00:00:00Z' };
        states = states.map((state, index) => {
          const next = { ...state, ...(state.name === 'none' && { name: 'same' }), ...histories[index][step] };
          return { ...next, after: times[next.after] ?? next.after };
        });
        const planned = plan(render());
        const since = site.mark();
        await deploy(render());
        // A paused pool outlives its deletion until it is resumed, as plan's note says.
        const leaving = planned.pools.filter(({ notes }) =>
          notes.some((note) => note.includes('go once it is resumed')),
        );
        for (const { name } of leaving) succeed(site.kubectl('annotate', 'machinedeployment', name, `${PAUSED}-`));
        if (leaving.length > 0) await site.settle();

        const [counted, { lost }] = [lossesIn(planned), since()];
        for (const name of Object.keys({ ...counted, ...lost }).filter((each) => counted[each] !== lost[each])) {
          const edits = histories[parseInt(name.slice(1))].slice(0, step + 1);
          wrong.push(
            JSON.stringify({ name, counted: counted[name], lost: lost[name], edits }, (_, value) => value ?? null),
          );
        }
        lostInAll += planned.machinesLost;
        for (const effect of planned.pools.flatMap((pool) => pool.effects))
          effects[effect] = (effects[effect] ?? 0) + 1;
        if (IS_REAL)
          process.stderr.write(
            `${layout}, seed ${seed}, edit ${step}: ${JSON.stringify({ lostInAll, effects, wrong })}\n`,
          );
      }
      expect(wrong).toEqual([]);
      expect(lostInAll).toBeGreaterThan(0);
    });
  });
