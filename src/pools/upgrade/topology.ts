// The pools of a Cluster's topology are not in the release: Cluster API makes them, and passes each change on to them.
import { getIn, stringAt } from '../../base/json.js';
import { CORE_GROUP, isPoolKind, isTopologyCopy } from '../../capi/kinds.js';
import { clusterNameOf } from '../../capi/settings.js';
import { conditionIs, conditionOf, countAt, deletedAt, isStatusStale, numberAt } from '../../capi/state.js';
import { findReferences } from '../../kube/references.js';
import { annotationOf, type Resource } from '../../kube/resource.js';
import { isCluster } from '../clusters.js';
import { indexOf, type LiveIndex } from '../live.js';
import type { PoolStatus } from '../status/judge.js';

const CLONED_FROM = `${CORE_GROUP}/cloned-from`;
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

/** The template that one of these pools still runs a copy of, although the class no longer names it. */
function outdatedIn(pools: readonly Resource[], ownClass: Resource, findLive: LiveIndex): string | undefined {
  const originals = new Set(findReferences(ownClass).map(({ kind, name }) => `${kind} ${name}`));
  return pools
    .filter((pool) => !deletedAt(pool))
    .flatMap((pool) => [pool, ...findReferences(pool).flatMap((each) => findLive(each) ?? [])])
    .flatMap(({ value }) => {
      const [groupKind, name] = ['groupkind', 'name'].map((key) => annotationOf(value, `${CLONED_FROM}-${key}`));
      return groupKind && name ? `${groupKind.split('.')[0]} ${name}` : [];
    })
    .find((original) => !originals.has(original));
}

function pendingIn(cluster: Resource, pools: readonly Resource[], findLive: LiveIndex): string | undefined {
  const [ownClass, condition] = [findLive(classOf(cluster)), conditionOf(cluster, RECONCILED)];
  // The Cluster's own observedGeneration is another controller's, which may be ahead.
  const isBehind = (numberAt(condition, 'observedGeneration') ?? Infinity) < countAt(cluster, 'metadata', 'generation');
  if (!condition || isBehind || [cluster, ownClass].some((each) => each && isStatusStale(each)))
    return 'Cluster API has not looked at the latest topology yet.';
  if (!conditionIs(cluster, RECONCILED))
    return `Cluster API says: ${stringAt(condition, 'message')?.replace(/\s+/g, ' ')}`;
  const outdated = ownClass && outdatedIn(pools, ownClass, findLive);
  return outdated && `A pool still has its copy of ${outdated}, which the class no longer names.`;
}

/** The topologies whose Cluster or whose class is among the `released` objects. `live` holds no Machine or MachineSet. */
export function topologiesOf(released: readonly Resource[], live: readonly Resource[]): Topology[] {
  const [findReleased, findLive] = [indexOf(released), indexOf(live)];
  const made = live.filter((each) => isTopologyCopy(each) && isPoolKind(each.kind));
  const isOurs = (each: Resource): boolean => (findReleased(each) ?? findReleased(classOf(each))) !== undefined;
  return live
    .filter((each) => isCluster(each) && shapesTopology(each) && isOurs(each))
    .map((cluster) => {
      const pools = made.filter((each) => each.namespace === cluster.namespace && clusterNameOf(each) === cluster.name);
      return { cluster, pools, pending: pendingIn(cluster, pools, findLive) };
    });
}

/** A line among the pools, for a Cluster that has yet to pass a change on. */
export function pendingStatus({ cluster, pending = '' }: Topology, isStalled: boolean): PoolStatus {
  const { kind, namespace = '', name = '' } = cluster;
  // Someone has paused it, or has put off the upgrade of a pool.
  const isPaused = /Paused$|Deferred$/.test(stringAt(conditionOf(cluster, RECONCILED), 'reason') ?? '');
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
