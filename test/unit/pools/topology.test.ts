import { setIn } from '../../../src/base/json.js';
import { liveResource } from '../../../src/kube/resource.js';
import { topologiesOf } from '../../../src/pools/upgrade/topology.js';
import { workers } from '../../support/pools.js';
import { topology } from '../../support/topology.js';

const [ownClass, cluster] = topology({ disk: 'sda' }).slice(-2);
const seen = (object, observedGeneration, conditions) => ({
  ...setIn(object, ['metadata', 'generation'], 2),
  status: { observedGeneration, conditions },
});

function pendingWith({ classSeen = 2, clusterSeen = 2, status = 'True', copyOf = 'w', released = [ownClass] }) {
  const [config, , pool] = workers('made').map((each) =>
    setIn(each, ['metadata', 'labels', 'topology.cluster.x-k8s.io/owned'], ''),
  );
  const live = [
    seen(ownClass, classSeen, []),
    seen(cluster, clusterSeen, status ? [{ type: 'TopologyReconciled', status, message: 'on\n hold' }] : []),
    setIn(config, ['metadata', 'annotations', 'cluster.x-k8s.io/cloned-from-name'], copyOf),
    pool,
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
  [{ copyOf: 'w-old' }, expect.stringContaining('copy of w-old')],
])('a topology has its own pools, and says what they wait for (%#)', (state, pending) => {
  expect(pendingWith(state)).toEqual([[['made'], pending]]);
});

test("another release's topology is not followed", () => expect(pendingWith({ released: [] })).toEqual([]));
