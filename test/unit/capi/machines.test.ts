// The count of a live pool's machines, as a plan takes it and as status shows it.
import { liveMachines, sumOf } from '../../../src/capi/machines.js';
import { Ownership } from '../../../src/capi/ownership.js';
import { poolReader } from '../../../src/capi/read.js';
import { diagnosePools } from '../../../src/commands/status/verdict.js';
import { liveResource } from '../../../src/lib/kube/resource.js';
import { controlPlaneOf, MANAGED } from '../../support/control-planes.js';
import { builders, LONG_AGO, owned, withMetadata } from '../../support/live-pools.js';
import { controlPlane, machinePool, PAUSED } from '../../support/pools.js';

const { pool, machine } = builders('v1beta2');
const live = (objects) => objects.map((each) => liveResource(withMetadata(each, { namespace: 'n' })));
const paused = (object) => withMetadata(object, { annotations: { [PAUSED]: '' } });
const machinesOf = (kind, name, count, metadata) =>
  Array.from({ length: count }, (_, index) =>
    machine(`${name}-${index}`, name, {}, { ...owned(kind, name), ...metadata }),
  );

/** What a plan can lose of the first object's pool. */
function planned(objects) {
  const all = live(objects);
  const read = poolReader(all);
  return sumOf(liveMachines(read(all[0])[0], new Ownership(all), read).map(({ machines }) => machines));
}

const statusOf = (objects) =>
  diagnosePools({ objects: live(objects), templates: [], scripts: [], now: 0 }, 900).map(({ status }) => status);

const [talos, group] = [controlPlane('cp').at(-1), machinePool('m').at(-1)];
const withProviderIds = { ...group, spec: { ...group.spec, providerIDList: ['a', 'b', 'c', 'd'] } };

test.each([
  ['sets that count their machines', pool('p', { fresh: [1, 1, 0], old: [3, 3, 3] }), 4],
  [
    "Machines that a set's status lacks",
    [...pool('p', { fresh: [3, 1, 1] }), ...machinesOf('MachineSet', 'p-new', 3)],
    3,
  ],
  [
    'a status that is ahead of the Machines',
    [...pool('p', { fresh: [3, 3, 3] }), ...machinesOf('MachineSet', 'p-new', 1)],
    3,
  ],
  ['a control plane with no status', [talos, ...machinesOf('TalosControlPlane', 'cp', 2)], 2],
  [
    'a control plane whose status is ahead',
    [{ ...talos, status: { replicas: 3 } }, ...machinesOf('TalosControlPlane', 'cp', 2)],
    3,
  ],
  ['a MachinePool with provider IDs alone', [withProviderIds], 4],
  ['a control plane that was created paused', [paused(talos)], 0],
  ['a MachinePool that was created paused', [paused(group)], 0],
  ['a paused MachinePool that was moved without its status', [paused(withProviderIds)], 4],
])('a plan and status agree on %s', (_, objects, expected) => {
  const [{ machines }] = statusOf(objects);
  expect([planned(objects), machines.new + machines.old]).toEqual([expected, expected]);
});

test('a Machine that is being deleted cannot be lost again, and status still waits for it', () => {
  const objects = [
    ...pool('p', { old: [0, 2, 0] }),
    ...machinesOf('MachineSet', 'p-old', 2, { deletionTimestamp: LONG_AGO }),
  ];
  expect([planned(objects), statusOf(objects)[0].machines.old]).toEqual([0, 2]);
});

test.each([
  ['a control plane that no controller has seen', [talos], 3],
  [
    'a paused control plane beside a Machine without an owner',
    [paused(talos), machine('a', '', {}, { ownerReferences: [] })],
    3,
  ],
  ['a paused control plane of an unknown kind', [paused(controlPlaneOf('OtherControlPlane'))], 3],
  [
    'a managed control plane',
    [{ ...controlPlaneOf('AWSManagedControlPlane', MANAGED), status: { observedGeneration: 1 } }],
    null,
  ],
])('a plan does not take %s for empty', (_, objects, expected) => {
  expect(planned(objects)).toBe(expected);
});

test('a managed control plane that was edited under a pause may have a change waiting', () => {
  const edited = (generation) => {
    const object = withMetadata(paused(controlPlaneOf('AWSManagedControlPlane', MANAGED)), { generation });
    const all = live([{ ...object, status: { observedGeneration: 1 } }]);
    return liveMachines(poolReader(all)(all[0])[0], new Ownership(all), poolReader(all))[0].mayBeOutdated;
  };
  expect([edited(1), edited(2)]).toEqual([false, true]);
});

test('status leaves out a managed control plane, which would never seem to finish', () => {
  expect(statusOf([controlPlaneOf('AWSManagedControlPlane', MANAGED)])).toEqual([]);
  expect(statusOf([controlPlaneOf('OtherControlPlane')])).toMatchObject([{ name: 'cp' }]);
});

test.each([
  ['v1.34.1+rke2r1', 'v1.34.1', 0],
  ['v1.34.1+rke2r2', 'v1.34.1+rke2r1', 1],
  ['v1.34.10+rke2r1', 'v1.34.1', 1],
])('a control plane on %s with a Machine on %s has %i old', (version, ofMachine, old) => {
  const [own] = machinesOf('RKE2ControlPlane', 'cp', 1);
  const objects = [
    controlPlaneOf('RKE2ControlPlane', { version }),
    { ...own, spec: { ...own.spec, version: ofMachine } },
  ];
  expect(statusOf(objects)[0].machines.old).toBe(old);
});
