// For a custom resource, Helm's client-side apply sends only what differs from the last *deployed* manifest. So a pool
// that a failed upgrade has moved stays there, and Helm says that all is well.
import { groupBy, unique } from '../../lib/collections.js';
import { entriesAt, getIn, isObject, type Json, type JsonObject } from '../../lib/json.js';
import { keyInAnyGroup, keyInAnyNamespace } from '../../lib/kube/identity.js';
import type { FindResource } from '../../lib/kube/lookup.js';
import { findReferences } from '../../lib/kube/references.js';
import { isHook, type Resource } from '../../lib/kube/resource.js';
import { markOf, UPGRADE_MARK } from '../../release/marks.js';
import type { PoolDiff } from '../../release/results.js';
import { resourcesAfter, type Renaming } from '../../render/renaming.js';

/** An object of the deployed manifest whose change has not reached the cluster. */
export interface LeftBehind {
  wanted: Resource;
  live: Resource;
  /** Continues a sentence that starts with the object. */
  says: string;
  /** Only a field that we do not know differs, and a webhook may spell that in its own way. */
  isDoubtful: boolean;
}

/** `plan` compares the same manifest with the cluster, so any cause in it is a change that has not arrived. */
export function findLeftBehind(manifest: Renaming, findLive: FindResource, plan: readonly PoolDiff[]): LeftBehind[] {
  const pending = new Map(plan.map((pool) => [keyInAnyGroup(pool), pool]));
  const links = groupBy(
    manifest.links.filter(({ via, targets }) => via === 'object' && targets.length > 0),
    ({ resource }) => resource,
  );
  return resourcesAfter(manifest).flatMap((wanted, index): LeftBehind[] => {
    const live = wanted.host || isHook(wanted) ? undefined : findLive(wanted);
    if (!live) return [];
    const named = new Set(findReferences(live).map(keyInAnyNamespace));
    const missed = links.get(manifest.resources[index] ?? wanted)?.find((link) => !named.has(keyInAnyNamespace(link)));
    const { causes = [], renames = [], effects = [], uncertain } = pending.get(keyInAnyGroup(wanted)) ?? {};
    const differs = effects.includes('replace') && (renames[0]?.kind ?? causes[0]?.field);
    const lacksMark = markOf(wanted) !== undefined && markOf(live) !== markOf(wanted);
    const says =
      (missed && `does not name the ${missed.kind} ${missed.name}`) ||
      (differs && `differs from the release in ${differs}`) ||
      (lacksMark && `lacks its annotation ${UPGRADE_MARK}`);
    const isDoubtful = uncertain === true && renames.length === 0 && !missed && !lacksMark;
    return says ? [{ wanted, live, says, isDoubtful }] : [];
  });
}

/** `wanted` as a merge patch: what only `before` has is set to null. */
export function withRemovals(wanted: Json, before: Json | undefined): Json {
  if (!isObject(wanted) || !isObject(before)) return wanted;
  const keys = unique([...Object.keys(wanted), ...Object.keys(before)]);
  return Object.fromEntries(keys.map((key) => [key, withRemovals(getIn(wanted, key) ?? null, getIn(before, key))]));
}

/** The patch that Helm left out. The size stays, since an autoscaler may have chosen it. `failed` is what moved the pool. */
export function missingPatch({ wanted }: LeftBehind, failed: Resource | undefined): JsonObject {
  const spec = entriesAt(withRemovals(wanted.value.spec ?? {}, failed?.value.spec)).filter(
    ([key]) => key !== 'replicas',
  );
  const mark = markOf(wanted);
  return { ...(mark && { metadata: { annotations: { [UPGRADE_MARK]: mark } } }), spec: Object.fromEntries(spec) };
}
