import { isCluster, isTopologyCopy } from '../capi/kinds.js';
import { Ownership } from '../capi/ownership.js';
import { indexOf, type FindResource } from '../lib/kube/lookup.js';
import { isKept, type Resource } from '../lib/kube/resource.js';
import { resourcesAfter, type Renaming } from '../render/renaming.js';
import type { ApplyMethod } from '../system/helm/apply-method.js';
import type { ReleaseId } from '../system/helm/records.js';
import { deployersOf } from './counterparts.js';
import { asApplied } from './effects/applied.js';
import { comparedTypes } from './live.js';
import { deployerOf } from './owner.js';

/** A renamed render, and what is known of how it will be applied. */
export interface Deployment {
  renaming: Renaming;
  /** In milliseconds. */
  now: number;
  /** The Helm release. Without it, the live objects that the render replaces tell. */
  release?: ReleaseId | undefined;
  /** The objects in that release's deployed manifest. They show which live settings the chart made. */
  deployed?: readonly Resource[] | undefined;
  method?: ApplyMethod | undefined;
  /** Templates that the stream carries along from earlier revisions. */
  carried?: readonly Resource[];
  /** The most machines that can run at once, by `POOL` or `NAMESPACE/POOL`. */
  capacities?: ReadonlyMap<string, number>;
  /** The objects whose last newline Helm has dropped before this renaming was made. */
  shortened?: readonly Resource[];
}

/** A render beside the cluster, and which of the live objects are its business. */
export interface ReleaseScope {
  renaming: Renaming;
  /** Its Cluster API objects, as they will be once they are applied. */
  rendered: readonly Resource[];
  live: readonly Resource[];
  /** The live objects that it neither applies nor deletes. */
  outside: readonly Resource[];
  /** Those of them that no controller has made, such as another release's pools. */
  neighbours: readonly Resource[];
  findLive: FindResource;
  ownership: Ownership;
  /** Whether deploying it applies or deletes this live object. */
  isInRelease: (resource: Resource) => boolean;
  /** Whether it holds an object of this identity. */
  isRendered: (resource: Resource) => boolean;
}

export function scopeOf(
  { renaming, release, deployed, carried = [], method }: Deployment,
  live: readonly Resource[],
): ReleaseScope {
  const [findLive, findDeployed, ownership] = [indexOf(live), indexOf(deployed ?? []), new Ownership(live)];
  const rendered = comparedTypes(resourcesAfter(renaming), renaming)
    .filter(({ isOperand }) => !isOperand)
    .map((sent) => {
      const counterpart = findLive(sent);
      return counterpart ? asApplied(sent, counterpart, findDeployed(sent), method) : sent;
    });
  const findRendered = indexOf([...rendered, ...carried]);
  const isRendered = (resource: Resource): boolean => findRendered(resource) !== undefined;
  // What a pool or a topology makes inherits its annotations, Helm's included. A Cluster has its topology's label too.
  const isMadeByController = (resource: Resource): boolean =>
    ownership.isOwned(resource) || (isTopologyCopy(resource) && !isCluster(resource));
  const hasLeftRelease = (resource: Resource): boolean =>
    deployed !== undefined && !findDeployed(resource) && isKept(resource);
  const deployers = deployersOf(renaming, live, release);
  const isInRelease = (resource: Resource): boolean =>
    isRendered(resource) ||
    (deployers.includes(deployerOf(resource) ?? '') && !isMadeByController(resource) && !hasLeftRelease(resource));
  const outside = live.filter((resource) => !isInRelease(resource));
  const neighbours = outside.filter((resource) => !isMadeByController(resource));
  return { renaming, rendered, live, outside, neighbours, findLive, ownership, isInRelease, isRendered };
}
