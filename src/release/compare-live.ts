import { isCluster, isNeededForPlan, isTopologyCopy } from '../capi/kinds.js';
import { liveMachines, sumOf } from '../capi/machines.js';
import { Ownership } from '../capi/ownership.js';
import type { Pool } from '../capi/pool.js';
import { poolReader } from '../capi/read.js';
import { isRenamedKind } from '../config/options.js';
import type { Problem } from '../lib/findings/finding.js';
import { isClusterApiGroup } from '../lib/kube/groups.js';
import { keyInAnyGroup, type Identity } from '../lib/kube/identity.js';
import { indexOf } from '../lib/kube/lookup.js';
import { ANNOTATION, annotationOf, isKept, type Resource } from '../lib/kube/resource.js';
import { originsIn } from '../lib/placeholder.js';
import { resourcesAfter, type Renaming } from '../render/renaming.js';
import { isTemplate } from '../render/templates.js';
import type { ApplyMethod } from '../system/helm/apply-method.js';
import type { ReleaseId } from '../system/helm/records.js';
import type { Forecast } from './compare-renders.js';
import { deployersOf, unknownRelease } from './counterparts.js';
import { asApplied } from './effects/applied.js';
import { capacityProblems, checkCapacityNames, hasStrategy, needsSpareHost } from './effects/capacity.js';
import { comparePools, deletedClusters, type ComparedPool } from './effects/compare.js';
import { liveSpecChanges } from './effects/live-spec.js';
import type { Note, PlainNote } from './effects/notes.js';
import { observedCapacity } from './effects/observed-capacity.js';
import { versionJumps, versionSkews } from './effects/skew.js';
import { asWritten } from './effects/written.js';
import { canaryHolding } from './held.js';
import { deployerOf } from './owner.js';
import { clashingSpecs, outgoingTemplates } from './template-checks.js';

export interface Upgrade {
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

/** The types whose live objects `compareWithLive` needs, with their managed fields. */
export function comparedTypes<Type extends Pick<Identity, 'group' | 'kind'>>(
  types: readonly Type[],
  renaming: Pick<Renaming, 'resources' | 'options'>,
): Type[] {
  const rendered = new Set(renaming.resources.map(({ kind }) => kind));
  const isNeeded = (kind: string): boolean =>
    isRenamedKind(kind, renaming.options) ||
    // What a MachinePool or a single Machine names in place of a template.
    (rendered.has(kind) && /(Config|Machine|MachinePool)$/.test(kind));
  return types.filter(
    ({ group, kind }) => isNeededForPlan({ group, kind }) || (isClusterApiGroup(group) && isNeeded(kind)),
  );
}

const byKey = (pools: readonly Pool[]): Map<string, Pool> => new Map(pools.map((pool) => [keyInAnyGroup(pool), pool]));

function liveRemarks({ before, after, change }: ComparedPool, shortened: ReadonlySet<string>): Note[] {
  if (!before || !after) return change.notes;
  const templates = after.uses.flatMap(({ template }) => template ?? []);
  const usesRunTime = templates.some(({ value }) => originsIn(value.spec ?? null).length > 0);
  const sources = templates.map((each) => ({
    ...each,
    name: annotationOf(each.value, ANNOTATION.sourceName) ?? each.name,
  }));
  const isHelmsDoing =
    change.causes.length > 0 && [after, ...sources].some((each) => shortened.has(keyInAnyGroup(each)));
  const applying: [PlainNote, boolean][] = [
    ['final-newline', isHelmsDoing],
    ['held-for-canary', canaryHolding(before.resource) !== undefined],
    ['run-time-values', usesRunTime],
    ['run-time-name', usesRunTime && change.causes.some(({ field }) => field === 'configRef')],
  ];
  return [
    ...change.notes.filter(({ about }) => !isHelmsDoing || about !== 'formatting-only'),
    ...applying.filter(([, applies]) => applies).map(([about]) => ({ about })),
  ];
}

/** What an upgrade to this render would do. `live` holds the `comparedTypes`, and may hold Sidero's ServerClasses. */
export function compareWithLive(upgrade: Upgrade, live: readonly Resource[]): Forecast {
  const { renaming, now, release, deployed, carried = [], capacities = new Map<string, number>() } = upgrade;
  const isOurTemplate = (resource: Resource): boolean => isTemplate(resource, renaming.options);
  const [findLive, findDeployed, members] = [indexOf(live), indexOf(deployed ?? []), new Ownership(live)];

  const rendered = comparedTypes(resourcesAfter(renaming), renaming)
    .filter(({ isOperand }) => !isOperand)
    .map((sent) => {
      const counterpart = findLive(sent);
      return counterpart ? asApplied(sent, counterpart, findDeployed(sent), upgrade.method) : sent;
    });
  const findRendered = indexOf([...rendered, ...carried]);
  const isRendered = (resource: Resource): boolean => findRendered(resource) !== undefined;
  const deployers = deployersOf(renaming, live, release);
  // What a pool or a topology makes inherits its annotations, Helm's included. A Cluster has its topology's label too.
  const isMade = (resource: Resource): boolean =>
    members.isOwned(resource) || (isTopologyCopy(resource) && !isCluster(resource));
  const wasLeftBehind = (resource: Resource): boolean =>
    deployed !== undefined && !findDeployed(resource) && isKept(resource);
  const isInRelease = (resource: Resource): boolean =>
    isRendered(resource) ||
    (deployers.includes(deployerOf(resource) ?? '') && !isMade(resource) && !wasLeftBehind(resource));
  const [inRelease, outside] = [live.filter(isInRelease), live.filter((resource) => !isInRelease(resource))];

  const after = rendered.flatMap(poolReader([...rendered, ...outside], isOurTemplate));
  checkCapacityNames(capacities, after);
  const readLive = poolReader(live, isOurTemplate);
  const neighbours = outside.filter((resource) => !isMade(resource));
  const otherPools = neighbours.flatMap(readLive);
  const deleted = deletedClusters(inRelease, rendered);
  const [renderedPools, deployedPools] = [byKey(after), byKey(deployed?.flatMap(poolReader(deployed)) ?? [])];
  const before = [
    ...inRelease.flatMap(readLive),
    ...otherPools.filter(({ namespace, cluster }) => deleted.named(namespace, cluster)),
  ].map((pool) => asWritten(pool, renderedPools.get(keyInAnyGroup(pool)), deployedPools.get(keyInAnyGroup(pool))));

  const batchesOf = (pool: Pool): ReturnType<typeof liveMachines> => liveMachines(pool, members, readLive);
  const compared = comparePools(
    { pools: before, resources: inRelease },
    { pools: after, resources: rendered },
    {
      options: renaming.options,
      now,
      machinesOf: batchesOf,
      compareSpecs: liveSpecChanges,
    },
  );

  const comparison = { renaming, live, findLive, members, isInRelease, isRendered };
  const problems: Problem[] = [
    ...clashingSpecs(comparison),
    ...outgoingTemplates(comparison),
    ...(inRelease.length === 0 && !release ? unknownRelease(after, otherPools) : []),
    ...versionJumps(inRelease, rendered),
    ...versionSkews(rendered, neighbours),
  ];
  const healthChecks = [...rendered, ...outside].filter(({ kind }) => kind === 'MachineHealthCheck');
  const serverClasses = live.filter(({ kind }) => kind === 'ServerClass');

  const shortened = new Set(upgrade.shortened?.map(keyInAnyGroup));
  const pools = compared.map((each) => {
    const { before: old, after: pool, change } = each;
    const size = old ? sumOf(batchesOf(old).map(({ machines }) => machines)) : null;
    const remarks = liveRemarks(each, shortened);
    if (old && pool && change.status === 'rolls' && change.machinesLost !== 0 && hasStrategy(pool)) {
      const given = capacities.get(`${pool.namespace}/${pool.name}`) ?? capacities.get(pool.name);
      const seen = { machines: members.machinesOf(old.resource), size: size ?? 1, serverClasses };
      const room = given === undefined ? observedCapacity(old, pool, seen) : { machines: given };
      if (room) problems.push(...capacityProblems(pool, seen.size, room, healthChecks));
      else if (needsSpareHost(pool, seen.size)) remarks.push({ about: 'needs-spare-host' });
    }
    return { ...change, notes: remarks, ...(size !== null && { machines: size }) };
  });
  return { pools, problems };
}
