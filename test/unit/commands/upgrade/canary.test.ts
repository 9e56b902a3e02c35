import { liveResource } from '../../../../src/lib/kube/resource.js';
import { findCanary } from '../../../../src/commands/upgrade/canary.js';
import { workers } from '../../../support/pools.js';

const pool = (name, settings) => liveResource(workers(name, settings)[2]);
const rolling = (name, kind = 'MachineDeployment') => ({
  kind,
  namespace: null,
  name,
  status: 'rolls',
  effects: ['replace'],
  machinesLost: 2,
  causes: [{ field: 'version' }],
  renames: [],
});
const situation = (more) => ({
  plan: [rolling('a'), rolling('b')],
  deployed: [pool('a'), pool('b')],
  rendered: [pool('a', { version: 'v1.35.0' }), pool('b', { version: 'v1.35.0' })],
  failed: [],
  ...more,
});

test('a canary whose first stage failed need not be named again', () => {
  const failed = [pool('b', { annotations: { 'talos-hash/held-for': 'a' } })];
  expect(findCanary(undefined, situation())).toBeUndefined();
  expect(findCanary(undefined, situation({ failed }))).toMatchObject({
    pool: { name: 'a' },
    held: [{ name: 'b' }],
    isApplied: false,
  });
});

test('of two pools with one name, the canary is recorded and resumed with its namespace', () => {
  const plan = ['x', 'y'].map((namespace) => ({ ...rolling('a'), namespace }));
  expect(() => findCanary('a', situation({ plan }))).toThrow('--canary x/a or y/a');
  const { label } = findCanary('y/a', situation({ plan }));
  const failed = [pool('a', { annotations: { 'talos-hash/held-for': label } })];
  expect(findCanary(undefined, situation({ plan, failed })).pool.namespace).toBe('y');
});

test.each([
  ['z', {}, 'names no rendered pool'],
  ['a', { rendered: [pool('a', { replicas: 0 })] }, 'would prove nothing'],
  ['a', { plan: [{ ...rolling('a'), effects: [] }, rolling('b')] }, 'would prove nothing'],
  [
    'c/machineDeployments/a',
    { plan: [rolling('c/machineDeployments/a', 'Cluster'), rolling('b')] },
    'rolls with the rest of its topology',
  ],
])('the canary %s is refused (%#)', (name, more, reason) => {
  expect(() => findCanary(name, situation(more))).toThrow(reason);
});
