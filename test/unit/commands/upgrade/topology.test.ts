import { setIn } from '../../../../src/lib/json.js';
import { liveResource } from '../../../../src/lib/kube/resource.js';
import { pendingStatus, showsEveryRoll, topologiesOf } from '../../../../src/commands/upgrade/topology.js';
import { workers } from '../../../support/pools.js';
import { topology } from '../../../support/topology.js';

const [plainClass, cluster] = topology({ disk: 'sda' }).slice(-2);
const [worker] = plainClass.spec.workers.machineDeployments;
const otherWorker = setIn({ ...worker, class: 'other' }, ['bootstrap', 'templateRef', 'name'], 'other');
const ownClass = setIn(plainClass, ['spec', 'workers', 'machineDeployments'], [otherWorker, worker]);
const seen = (object, observedGeneration, conditions) => ({
  ...setIn(object, ['metadata', 'generation'], 2),
  status: { observedGeneration, conditions },
});

function pendingWith({
  classSeen = 2,
  clusterSeen = 2,
  topologySeen = 2,
  deletionTimestamp = null,
  status = 'True',
  copyOf = 'w',
  released = [ownClass],
}) {
  const [config, , pool] = workers('made').map((each) =>
    setIn(each, ['metadata', 'labels', 'topology.cluster.x-k8s.io/owned'], ''),
  );
  const live = [
    seen(ownClass, classSeen, []),
    seen(
      cluster,
      clusterSeen,
      status ? [{ type: 'TopologyReconciled', status, observedGeneration: topologySeen, message: 'on\n hold' }] : [],
    ),
    setIn(config, ['metadata', 'annotations'], {
      'cluster.x-k8s.io/cloned-from-name': copyOf,
      'cluster.x-k8s.io/cloned-from-groupkind': 'TalosConfigTemplate.bootstrap.cluster.x-k8s.io',
    }),
    setIn(
      setIn(pool, ['metadata', 'labels', 'topology.cluster.x-k8s.io/deployment-name'], 'a'),
      ['metadata', 'deletionTimestamp'],
      deletionTimestamp,
    ),
    workers('by-hand')[2],
  ];
  return topologiesOf(released.map(liveResource), live.map(liveResource)).map(({ pools, pending }) => [
    pools.map(({ name }) => name),
    pending,
  ]);
}

test.each([
  [{}, undefined],
  [{ released: [cluster] }, undefined],
  [{ classSeen: 1 }, expect.stringContaining('has not looked')],
  [{ clusterSeen: 1 }, expect.stringContaining('has not looked')],
  [{ status: null }, expect.stringContaining('has not looked')],
  [{ status: 'False' }, 'Cluster API says: on hold'],
  [{ topologySeen: 1 }, expect.stringContaining('has not looked')],
  [{ copyOf: 'w-old' }, expect.stringContaining('copy of TalosConfigTemplate w-old')],
  // The class names a template of another kind so.
  [{ copyOf: 'class' }, expect.stringContaining('copy of TalosConfigTemplate class')],
  // The class names it, but for other pools.
  [{ copyOf: 'other' }, expect.stringContaining('copy of TalosConfigTemplate other')],
  [{ copyOf: 'w-old', deletionTimestamp: '2026-01-01T00:00:00Z' }, undefined],
])('a topology has its own pools, and says what they wait for (%#)', (state, pending) => {
  expect(pendingWith(state)).toEqual([[['made'], pending]]);
});

test("another release's topology is not followed", () => expect(pendingWith({ released: [] })).toEqual([]));

test.each([
  ['ReconcileFailed', { verdict: 'stalled', held: null, needsAttention: true }],
  ['Paused', { verdict: 'rolling', held: 'paused', needsAttention: false }],
  ['MachineDeploymentsUpgradeDeferred', { verdict: 'rolling', held: 'paused', needsAttention: false }],
])('a long wait for the reason %s', (reason, expected) => {
  const waiting = liveResource(seen(cluster, 2, [{ type: 'TopologyReconciled', status: 'False', reason }]));
  expect(pendingStatus({ cluster: waiting }, true)).toMatchObject({ ...expected, inProgress: false });
});

test("a control plane's copy is held to the control plane's part of the class", () => {
  const pendingFor = (original) => {
    const annotations = {
      'cluster.x-k8s.io/cloned-from-name': original,
      'cluster.x-k8s.io/cloned-from-groupkind': 'HostedControlPlaneTemplate.controlplane.cluster.x-k8s.io',
    };
    const labels = { 'topology.cluster.x-k8s.io/owned': '', 'cluster.x-k8s.io/cluster-name': cluster.metadata.name };
    const plane = {
      apiVersion: 'controlplane.cluster.x-k8s.io/v1alpha3',
      kind: 'HostedControlPlane',
      metadata: { name: 'made', labels, annotations },
    };
    const live = [seen(ownClass, 2, []), seen(cluster, 2, [{ type: 'TopologyReconciled', status: 'True' }]), plane];
    return topologiesOf([liveResource(cluster)], live.map(liveResource))[0].pending;
  };
  expect(['class', 'old'].map(pendingFor)).toEqual([undefined, expect.stringContaining('Template old')]);
});

test.each([
  ['a class with a Cluster in view', {}, true],
  ['one without', { name: 'classic/controlPlane' }, false],
  ['its namesake in another namespace', { namespace: 'far' }, false],
  ['new patches alone', { renames: [] }, false],
  ['a class that does not roll', { name: 'classic/controlPlane', effects: [] }, true],
])('whether the roll of %s can be seen', (_, change, expected) => {
  const inView = liveResource(ownClass);
  const { kind, namespace } = inView;
  const part = { kind, namespace, name: 'class/controlPlane', effects: ['replace'], renames: [{}] };
  expect(showsEveryRoll([part, { ...part, ...change }], [{ ownClass: inView }])).toBe(expected);
});
