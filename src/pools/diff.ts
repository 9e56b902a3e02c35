import { groupBy, unique } from '../base/collections.js';
import { getIn, startsWith, type Json } from '../base/json.js';
import { nameOf } from '../findings/finding.js';
import { inNamespace } from '../kube/identity.js';
import type { Resource } from '../kube/resource.js';
import { valueAfter, type Renaming } from '../rename/renaming.js';
import type { PoolDiff } from '../rename/results.js';
import { isTemplate } from '../rename/templates.js';
import type { Showing } from '../secrets/show.js';
import { adviceOn } from './advice.js';
import { causeOf, changesOf, isDroppedNull, type FieldChange } from './fields.js';
import { poolsOf, type Pool, type TemplateUse } from './pools.js';

/** A renaming's resources as they would reach the cluster. */
export function resourcesAfter(renaming: Renaming): Resource[] {
  const names = new Map(renaming.templates.map(({ resource, name }) => [resource, name]));
  return renaming.resources.map((resource) => ({
    ...resource,
    name: names.get(resource) ?? resource.name,
    value: valueAfter(renaming, resource),
  }));
}

export function renderedPools(renaming: Renaming): Pool[] {
  return poolsOf(resourcesAfter(renaming), (resource) => isTemplate(resource, renaming.options));
}

/** Pairs items by kind, namespace and name: those of `after` in order, then the ones that are gone. */
export function pairUp<Item extends { kind: string; namespace: string | undefined; name: string | undefined }>(
  before: readonly Item[],
  after: readonly Item[],
): { before?: Item; after?: Item }[] {
  const keyOf = ({ kind, name }: Item): string => `${kind}/${name}`;
  const [earlier, later] = [groupBy(before, keyOf), groupBy(after, keyOf)];
  const pairs = after.map((item) => {
    const chooses = (old: Item): boolean => inNamespace(later.get(keyOf(item)) ?? [], old.namespace).includes(item);
    return { before: inNamespace(earlier.get(keyOf(item)) ?? [], item.namespace).find(chooses), after: item };
  });
  const paired = new Set(pairs.map((pair) => pair.before));
  return [...pairs, ...before.filter((item) => !paired.has(item)).map((item) => ({ before: item }))];
}

export type SpecComparison = (kind: string, before: Json | undefined, after: Json | undefined) => FieldChange[];

/** It serves only the first machine of a new cluster, so the Talos control plane provider does not compare it. */
const INIT_CONFIG = ['controlPlaneConfig', 'init'];
const STRATEGIES = [['strategy'], ['rollout', 'strategy'], ['rolloutStrategy']];

function comparePool(
  before: Pool,
  after: Pool,
  compareSpecs: SpecComparison,
  showing: Showing,
): Omit<PoolDiff, 'kind' | 'namespace' | 'name'> {
  const found: { change: FieldChange; owner?: string }[] = changesOf(before.fields, after.fields)
    .filter((change) => !isDroppedNull(change) && !startsWith(change.path, INIT_CONFIG))
    .map((change) => ({
      change,
    }));
  const renames: PoolDiff['renames'] = [];
  const notes: string[] = [];
  for (const role of unique([...before.uses, ...after.uses].map((use) => use.role))) {
    const [old, now] = [before, after].map(({ uses }) => uses.find((use) => use.role === role));
    const inSpec =
      old?.template && now?.template && old.kind === now.kind
        ? compareSpecs(now.kind, old.template.value.spec, now.template.value.spec)
        : [];
    if (old && now && old.kind === now.kind && old.name === now.name) {
      if (inSpec.length > 0)
        notes.push(`${now.kind} ${now.name} changed under the same name, which replaces no machine.`);
      continue;
    }
    if (old && now) renames.push({ kind: now.kind, before: old.name, after: now.name });
    const label = (use: TemplateUse | undefined): string | undefined =>
      use && (old?.kind === now?.kind ? use.name : `${use.kind}/${use.name}`);
    const byName = { change: { within: [], path: [role], before: label(old), after: label(now) } };
    found.push(...(inSpec.length > 0 ? inSpec.map((change) => ({ change, owner: now?.kind })) : [byName]));
  }
  const replaces = found.length > 0 && after.kind !== 'MachineSet';
  if (replaces)
    notes.push(
      ...adviceOn(
        found.map(({ change }) => change),
        !after.kind.endsWith('ControlPlane'),
      ),
    );
  else if (found.length > 0) notes.push('A MachineSet keeps its machines; only new ones get the change.');
  if (replaces && STRATEGIES.some((path) => getIn(after.resource.value, 'spec', ...path, 'type') === 'OnDelete'))
    notes.push('Its strategy is OnDelete, so each machine is replaced only when you delete it.');
  return {
    status: replaces ? 'rolls' : 'unchanged',
    renames,
    causes: found.map(({ change, owner }) => causeOf(change, owner, showing)),
    notes,
  };
}

export function comparePools(
  before: readonly Pool[],
  after: readonly Pool[],
  showing: Showing,
  compareSpecs: SpecComparison = (_, old, now) => changesOf(old, now),
): PoolDiff[] {
  return pairUp(before, after).map((pair) => {
    const { resource, name } = (pair.after ?? pair.before) as Pool;
    const identity = { ...nameOf(resource), name };
    if (pair.before && pair.after)
      return { ...identity, ...comparePool(pair.before, pair.after, compareSpecs, showing) };
    return { ...identity, status: pair.after ? 'added' : 'removed', renames: [], causes: [], notes: [] };
  });
}
