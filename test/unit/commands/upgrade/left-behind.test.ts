import { findLeftBehind } from '../../../../src/commands/upgrade/left-behind.js';
import { indexOf } from '../../../../src/lib/kube/lookup.js';
import { liveResource } from '../../../../src/lib/kube/resource.js';
import { planRelease } from '../../../../src/release/plan.js';
import { NO_RELEASE, readManifest } from '../../../../src/release/state.js';
import { streamOf, workers } from '../../../support/pools.js';

/** What is left behind when `edit` has made the live pool differ from the one that Helm has just deployed. */
function leftBehindAfter(edit) {
  const objects = workers('a');
  objects[2].spec.somethingNew = '5m';
  const [stream, options] = [streamOf(objects), { namespace: 'ns' }];
  const pool = { ...objects[2], metadata: { name: 'a', namespace: 'ns' } };
  edit(pool.spec);
  const state = { ...NO_RELEASE, deployed: readManifest(stream, options), live: [liveResource(pool)] };
  const { pools } = planRelease(state, { stream, options, postRenderer: { type: 'none' }, now: 0 }).diff;
  return findLeftBehind(state.deployed.renaming, indexOf(state.live), pools).map(({ says, isDoubtful }) => [
    says,
    isDoubtful,
  ]);
}

test.each([
  ['nothing differs', () => {}, []],
  ['the server has dropped a field that it does not know', (spec) => delete spec.somethingNew, []],
  [
    'a webhook has respelled a field that we do not know',
    (spec) => (spec.somethingNew = '5m0s'),
    [['differs from the release in somethingNew', true]],
  ],
  [
    'the version differs',
    (spec) => (spec.template.spec.version = 'v1.33.0'),
    [['differs from the release in version', false]],
  ],
  [
    'the template differs',
    (spec) => (spec.template.spec.bootstrap.configRef.name = 'old'),
    [['does not name the TalosConfigTemplate a', false]],
  ],
])('after an upgrade in which %s', (_, edit, expected) => {
  expect(leftBehindAfter(edit)).toEqual(expected);
});
