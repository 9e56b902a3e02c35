// The pools of a Cluster's topology are not in the release: Cluster API makes them, and passes each change on to them.
import { getIn, stringAt } from '../../base/json.js';
import { CORE_GROUP, isPoolKind, isTopologyCopy } from '../../capi/kinds.js';
import { clusterNameOf } from '../../capi/settings.js';
import { conditionIs, conditionOf, isStatusStale } from '../../capi/state.js';
import { findReferences } from '../../kube/references.js';
import { annotationOf, type Resource } from '../../kube/resource.js';
import { Clusters, isCluster } from '../clusters.js';
import { indexOf } from '../live.js';
import type { PoolStatus } from '../status/judge.js';

const CLONED_FROM = `${CORE_GROUP}/cloned-from-name`;
const RECONCILED = 'TopologyReconciled';

export interface Topology {
  cluster: Resource;
  pools: Resource[];
  /** Why its pools do not have the latest change yet. */
  pending: string | undefined;
}

export const shapesTopology = (resource: Resource): boolean =>
  resource.kind === 'ClusterClass' || (isCluster(resource) && getIn(resource.value, 'spec', 'topology') !== undefined);

function classOf({ value, namespace }: Resource): {
  kind: string;
  namespace: string | undefined;
  name: string | undefined;
} {
  const text = (...path: string[]): string | undefined => stringAt(value, 'spec', 'topology', ...path) || undefined;
  return {
    kind: 'ClusterClass',
    namespace: text('classNamespace') ?? text('classRef', 'namespace') ?? namespace,
    name: text('class') ?? text('classRef', 'name'),
  };
}

/** The topologies whose Cluster or whose class is among the `released` objects. `live` holds no Machine or MachineSet. */
export function topologiesOf(released: readonly Resource[], live: readonly Resource[]): Topology[] {
  const [findReleased, findLive] = [indexOf(released), indexOf(live)];
  const copies = live.filter((each) => isTopologyCopy(each) && isPoolKind(each.kind));
  const isOurs = (each: Resource): boolean => (findReleased(each) ?? findReleased(classOf(each))) !== undefined;
  return live
    .filter((each) => isCluster(each) && shapesTopology(each) && isOurs(each))
    .map((cluster) => {
      const pools = copies.filter(
        (each) => each.namespace === cluster.namespace && clusterNameOf(each) === cluster.name,
      );
      const ownClass = findLive(classOf(cluster));
      const originals = new Set(ownClass && findReferences(ownClass).map(({ name }) => name));
      const inUse = pools.flatMap((pool) => [pool, ...findReferences(pool).flatMap((each) => findLive(each) ?? [])]);
      const outdated =
        ownClass &&
        inUse.flatMap(({ value }) => annotationOf(value, CLONED_FROM) ?? []).find((name) => !originals.has(name));
      const isUnseen =
        [cluster, ownClass].some((each) => each && isStatusStale(each)) || !conditionOf(cluster, RECONCILED);
      const pending = isUnseen
        ? 'Cluster API has not looked at the latest topology yet.'
        : !conditionIs(cluster, RECONCILED)
          ? `Cluster API says: ${stringAt(conditionOf(cluster, RECONCILED), 'message')?.replace(/\s+/g, ' ')}`
          : outdated && `A pool still has its copy of ${outdated}, which the class no longer names.`;
      return { cluster, pools, pending };
    });
}

/** A line among the pools, for a Cluster that has yet to pass a change on. */
export function pendingStatus({ cluster, pending = '' }: Topology, isStalled: boolean): PoolStatus {
  const { kind, namespace = '', name = '' } = cluster;
  const isPaused = new Clusters([]).pauseOf(cluster) !== undefined;
  return {
    kind,
    namespace,
    name,
    verdict: isStalled && !isPaused ? 'stalled' : 'rolling',
    held: isPaused ? 'paused' : null,
    needsAttention: isStalled && !isPaused,
    inProgress: !isStalled && !isPaused,
    templates: [],
    machines: { wanted: 0, new: 0, newAvailable: 0, old: 0, oldAvailable: 0 },
    lastProgress: null,
    scalingUp: null,
    stall: null,
    details: [pending],
  };
}
