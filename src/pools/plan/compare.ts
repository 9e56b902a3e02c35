import { UsageError } from '../../base/errors.js';
import { getIn, type JsonObject } from '../../base/json.js';
import { originsIn } from '../../base/placeholder.js';
import { didYouMean } from '../../base/text.js';
import { isClusterApiGroup, isControlPlaneKind, isTemplateKind, TEMPLATE_CONSUMERS } from '../../capi/kinds.js';
import { comparePools, renderedPools, resourcesAfter } from '../diff.js';
import type { Problem } from '../../findings/finding.js';
import type { Identity } from '../../kube/identity.js';
import type { Resource } from '../../kube/resource.js';
import { helmReleaseOf, indexOf, liveSpecChanges, withoutDefaults } from '../live.js';
import { isRenamedKind, type Options } from '../../options/options.js';
import { poolsOf, type Pool } from '../pools.js';
import type { Renaming } from '../../rename/renaming.js';
import type { PoolDiff } from '../../rename/results.js';
import { isTemplate } from '../../rename/templates.js';
import { capacityProblems } from './capacity.js';
import { clashingSpecs, outgoingTemplates } from './templates.js';

/** Pools, templates and whatever may use one; not the objects that exist once for each machine. */
export function isCompared({ group, kind }: Pick<Identity, 'group' | 'kind'>, options: Options): boolean {
  const isShared = isTemplateKind(kind) || isControlPlaneKind(kind) || TEMPLATE_CONSUMERS.includes(kind);
  return isClusterApiGroup(group) && (isShared || isRenamedKind(kind, options));
}

function machinesIn({ value }: Resource): number | undefined {
  const count = getIn(value, 'status', 'replicas') ?? getIn(value, 'spec', 'replicas');
  return typeof count === 'number' ? count : undefined;
}

/** A live pool as its chart would have written it. */
function asWritten(live: Pool, rendered: Pool | undefined): Pool {
  // The webhook adds the "v", and "clusterctl alpha rollout" sets a time that Helm leaves alone.
  const fields = Object.entries(live.fields).flatMap(([key, value]): [string, JsonObject[string]][] => {
    const own = rendered?.fields[key];
    if (own === undefined) return /^(rolloutAfter|after)$/.test(key) ? [] : [[key, value]];
    return [
      [
        key,
        key === 'version' && typeof own === 'string' && value === `v${own}`
          ? own
          : withoutDefaults(live.kind, value, own),
      ],
    ];
  });
  return { ...live, fields: Object.fromEntries(fields) };
}

export interface Upgrade {
  renaming: Renaming;
  /** Templates that the stream carries along from earlier revisions. */
  carried: readonly Resource[];
  /** The most machines that can run at once, by pool. */
  capacities: ReadonlyMap<string, number>;
}

/** What an upgrade to this render would do to the live objects. */
export function compareWithLive(
  { renaming, carried, capacities }: Upgrade,
  live: readonly Resource[],
): { pools: PoolDiff[]; problems: Problem[] } {
  const rendered = resourcesAfter(renaming);
  const [findLive, findRendered] = [indexOf(live), indexOf([...rendered, ...carried])];
  const isRendered = ({ kind, namespace, name }: Resource): boolean =>
    findRendered(kind, namespace, name) !== undefined;
  const releases = new Set(live.filter(isRendered).flatMap((resource) => helmReleaseOf(resource) ?? []));
  // A MachineSet inherits its MachineDeployment's annotations, Helm's included.
  const isInRelease = (resource: Resource): boolean =>
    isRendered(resource) || (resource.kind !== 'MachineSet' && releases.has(helmReleaseOf(resource) ?? ''));

  const after = renderedPools(renaming).filter((pool) => isCompared(pool.resource, renaming.options));
  const keyOf = ({ kind, namespace, name }: { kind: string; namespace?: string | null; name: string | null }): string =>
    `${kind}/${namespace}/${name}`;
  const poolsAfter = new Map(after.map((pool) => [keyOf(pool), pool]));
  const before = poolsOf(live, (resource) => isTemplate(resource, renaming.options))
    .filter(({ resource }) => isInRelease(resource))
    .map((pool) => asWritten(pool, poolsAfter.get(keyOf(pool))));
  const livePools = new Map(before.map((pool) => [keyOf(pool), pool]));

  const deployments = after
    .filter(({ kind }) => kind === 'MachineDeployment')
    .flatMap(({ name, namespace }) => [name, `${namespace}/${name}`]);
  const unknown = [...capacities.keys()].find((name) => !deployments.includes(name));
  if (unknown !== undefined)
    throw new UsageError(
      `--capacity names no rendered MachineDeployment "${unknown}"; ${didYouMean(unknown, deployments)}`.trim(),
    );
  const healthChecks = [...rendered, ...live.filter((resource) => !isInRelease(resource))].filter(
    ({ kind }) => kind === 'MachineHealthCheck',
  );

  const comparison = { renaming, live, findLive, isInRelease, isRendered };
  const problems = [...clashingSpecs(comparison), ...outgoingTemplates(comparison)];
  const diffs = comparePools(before, after, renaming.options, (kind, old, now) =>
    liveSpecChanges(kind, withoutDefaults(kind, old ?? null, now), now),
  );
  const pools = diffs.map((diff): PoolDiff => {
    const [old, now] = [livePools.get(keyOf(diff)), poolsAfter.get(keyOf(diff))];
    const machines = old && machinesIn(old.resource);
    if (diff.status === 'rolls' && now?.kind === 'MachineDeployment') {
      const capacity = capacities.get(`${now.namespace}/${now.name}`) ?? capacities.get(now.name);
      problems.push(...capacityProblems(now.resource, machines ?? 1, capacity, healthChecks));
    }
    const usesRunTime = old && now?.uses.some(({ template }) => originsIn(template?.value.spec ?? null).length > 0);
    const notes = [...diff.notes];
    if (usesRunTime) notes.push('A Job creates its template, and the run-time values in it were not compared.');
    if (usesRunTime && diff.causes.some(({ field }) => field === 'configRef'))
      notes.push('Its new name may come from a missing pin, or from a run-time value that has a new source.');
    return { ...diff, notes, ...(machines !== undefined && { machines }) };
  });
  return { pools, problems };
}
