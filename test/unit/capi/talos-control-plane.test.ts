// What Sidero's provider was seen to do, in test/controllers/control-plane.
import { check, diff } from '../../../src/index.js';
import { setIn } from '../../../src/lib/json.js';
import { controlPlane, streamOf } from '../../support/pools.js';

function render(config, settings = {}) {
  const [host, plane] = controlPlane('cp', settings);
  const path = ['spec', 'controlPlaneConfig', 'controlplane'];
  return streamOf(host, setIn(plane, path, { generateType: 'controlplane', ...config }));
}
const surge = (maxSurge) => ({ rolloutStrategy: { rollingUpdate: { maxSurge } } });

test.each([
  [{ data: '' }, []],
  [{ talosVersion: '' }, []],
  [{ hostname: {} }, []],
  [{ hostname: { source: '' } }, []],
  [{ configPatches: null }, []],
  [{ configPatches: [] }, ['replace']],
  [{ strategicPatches: [''] }, ['replace']],
  [{ hostname: { source: 'MachineName' } }, ['replace']],
])('adding %j to the config has the effects %j', (config, effects) => {
  expect(diff(render({}), render(config)).pools).toMatchObject([{ effects }]);
});

test.each([
  [{ configPatches: [], strategicPatches: [] }, {}, 2],
  [{ configPatches: [] }, { rolloutStrategy: { type: 'OnDelete' } }, 0],
  [{ configPatches: null }, {}, 0],
  [{}, { replicas: 1, ...surge(0) }, 1],
  [{}, { replicas: null, ...surge('100%') }, 1],
  [{}, { replicas: 1, ...surge('1') }, 0],
  [{}, { replicas: 1 }, 0],
  [{}, { replicas: 3, ...surge(0) }, 0],
])('%j with %j has %i reasons for an endless roll', (config, settings, count) => {
  expect(check(render(config, settings)).findings.filter(({ code }) => code === 'endless-roll')).toHaveLength(count);
});
