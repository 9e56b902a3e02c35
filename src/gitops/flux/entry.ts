// An entry is one item of a HelmRelease's `spec.postRenderers`: kustomize patches that do the renaming for one set of
// values. A guard is a patch that changes nothing, and fails the build once the chart renders something else.
import { groupBy } from '../../lib/collections.js';
import { equal, getIn, listAt, stringAt, type Json, type JsonObject, type Path } from '../../lib/json.js';
import { toPointer } from '../../lib/pointer.js';
import { keyInAnyNamespace } from '../../lib/kube/identity.js';
import { RBAC_GROUP } from '../../lib/kube/rbac.js';
import { OWN_API_VERSION, type Place, type Resource } from '../../lib/kube/resource.js';
import type { Renaming } from '../../render/renaming.js';
import { matchFinalBlocks, type EndsDocument } from './final-newline.js';
import { guardedPaths, isWatched, watchedKinds } from './guards.js';
import { addedMetadata, editOperations, guardOperations, RERUN, withEditsGuarded } from './operations.js';
import { exactly, jsonPatch, mappingText, mergePatch } from './patches.js';
import { ENTRY_MARK, type Strategy } from './release.js';

/** Set on each watched object that a patch knows, and removed again by the last patch. */
const COVERED = 'talos-hash/covered';
const COVERED_POINTER = toPointer(['metadata', 'annotations', COVERED]);

/**
 * Only a merge patch with no target fails when its object is missing. It prints the name that it looked for, so the
 * object briefly takes a name that spells out what to do.
 */
function presenceGuard(target: JsonObject, { kind, name = '', value }: Resource): JsonObject[] {
  const rename = (to: string): JsonObject[] =>
    jsonPatch(target, [{ op: 'replace', path: '/metadata/name', value: to }]);
  const namespace = stringAt(value, 'metadata', 'namespace');
  const metadata = { name: `STALE ${kind} ${name} is gone - ${RERUN}`, ...(namespace && { namespace }) };
  const probe = { patch: mappingText({ apiVersion: value.apiVersion ?? null, kind, metadata }) };
  return [...rename(metadata.name), probe, ...rename(name)];
}

/** A name without the revision or hash that ends it: `migrate-17` gives `migrate-`. */
const stemOf = (name: string): string => name.replace(/-(?=[a-z]*\d)[a-z\d]+$|-[a-f]{6,}$/, '-');

export interface Entry {
  value: JsonObject;
  /** What the patches copy from the chart's output. */
  copied: Place[];
}

/** What the controller will hand to the entry. */
export interface Handover {
  /** An object as kustomize will read it. */
  seenOf: (resource: Resource) => JsonObject;
  /** Picks the strings whose last newline depends on the controller's Helm. */
  endsDocument: EndsDocument;
  strategy: Strategy | undefined;
}

export function compileEntry(renaming: Renaming, { seenOf, endsDocument, strategy }: Handover): Entry {
  const watched = watchedKinds(renaming);
  const guards = guardedPaths(renaming);
  const documents = [...new Set([...renaming.resources, ...guards.keys(), ...renaming.changes.keys()])].filter(
    ({ host }) => !host,
  );
  const namesakes = groupBy(documents, keyInAnyNamespace);
  const guardedStems = new Set([...guards.keys()].map(({ name = '' }) => stemOf(name)));

  const targetOf = (resource: Resource): JsonObject => {
    const { group, kind, name = '', value } = resource;
    const hasNamesake = (namesakes.get(keyInAnyNamespace(resource))?.length ?? 0) > 1;
    const namespace = stringAt(value, 'metadata', 'namespace') || (hasNamesake ? 'default' : undefined);
    // A Job that is none of ours may change its suffix with every release.
    const varies = group === 'batch' && stemOf(name) !== name && !guardedStems.has(stemOf(name));
    return {
      ...(group && { group: exactly(group) }),
      kind: exactly(kind),
      ...(namespace && { namespace: exactly(namespace) }),
      name: varies ? `${exactly(stemOf(name))}[a-z0-9]+` : exactly(name),
    };
  };

  const copied: Place[] = [];
  const patchesFor = (resource: Resource): JsonObject[] => {
    const { value: before, kind } = resource;
    if (before.apiVersion === OWN_API_VERSION && kind === 'Required') return [];
    const change = renaming.changes.get(resource);
    const after = change?.value ?? before;
    const target = targetOf(resource);
    const guarded: Path[] = withEditsGuarded(before, after, guards.get(resource) ?? []);
    copied.push(...guarded.map((path) => ({ resource, path })));

    // Without a TalosConfigPatch its patches would live on, and a renamed role would grant the old names. With
    // "separate", the entry also runs on the hooks alone, where everything else is missing.
    const isNeeded = change && (change.value === null || resource.group === RBAC_GROUP) && strategy !== 'separate';
    // Matching overwrites a string, so it is only for the fields that the edits write back.
    const writtenBack = guarded.filter((path) => path[0] !== 'metadata' && getIn(after, ...path) !== undefined);
    const { patches: matching, seen } = matchFinalBlocks(resource, target, seenOf(resource), writtenBack, endsDocument);
    const opening = [...(isNeeded ? presenceGuard(target, resource) : []), ...matching];
    const tests = guardOperations(resource, seen, guarded);
    if (change?.value === null)
      return [...opening, ...jsonPatch(target, tests), mergePatch(target, { $patch: 'delete' })];
    const mark = isWatched(resource, watched) ? [{ op: 'add', path: COVERED_POINTER, value: 'true' }] : [];
    const edits = [...mark, ...editOperations(before, after, seen, guarded)];
    const labels = addedMetadata('labels', before, after);
    if (labels.length === 0) return [...opening, ...jsonPatch(target, [...tests, ...edits])];
    // Only a merge can add a label whether or not the chart sets any.
    return [
      ...matching,
      ...jsonPatch(target, tests),
      mergePatch(target, { metadata: { labels: Object.fromEntries(labels) } }),
      ...jsonPatch(target, edits),
    ];
  };

  // Helm's order depends on its version, and the entry must not. Committed entries hold this very order.
  const sortKey = ({ kind, namespace, name }: Resource): string => `${kind}/${namespace}/${name}`;
  const sorted = [...groupBy(documents, sortKey)]
    .sort(([left], [right]) => (left < right ? -1 : 1))
    .map(([, [resource]]) => resource);
  const dropRequired = mergePatch({ group: 'talos-hash', kind: 'Required' }, { $patch: 'delete' });
  const patches = [
    { ...dropRequired, patch: `${ENTRY_MARK}\n${stringAt(dropRequired, 'patch')}` },
    ...sorted.flatMap(patchesFor),
    // A target that matches nothing passes in silence, so these fail on any watched object that no patch above knew.
    ...watched.flatMap(({ group, kind }) =>
      jsonPatch({ group, kind, annotationSelector: `!${COVERED}` }, [
        {
          op: 'test',
          path: toPointer([
            `STALE, a new or renamed ${kind.replaceAll('.*', '*').replaceAll('|', ' or ')} has no patch, ${RERUN}`,
          ]),
          value: true,
        },
      ]),
    ),
    ...jsonPatch({ annotationSelector: COVERED }, [{ op: 'remove', path: COVERED_POINTER }]),
  ];
  return { value: { kustomize: { patches } }, copied };
}

function patchesByObject(entry: Json | undefined): Map<string, Json[]> {
  const patches = listAt(entry, 'kustomize', 'patches').filter((patch) => stringAt(patch, 'target', 'name'));
  return groupBy(patches, (patch) => {
    const [kind, namespace, name] = ['kind', 'namespace', 'name'].map((key) =>
      stringAt(patch, 'target', key)?.replaceAll('\\', ''),
    );
    return `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
  });
}

/** The objects whose patches differ between two entries. */
export function differingObjects(left: Json | undefined, right: Json): string[] {
  const [old, now] = [patchesByObject(left), patchesByObject(right)];
  return [...new Set([...now.keys(), ...old.keys()])].filter((object) => !equal(old.get(object), now.get(object)));
}

/** The objects for which `needed` has other patches than `entry`. One that only `entry` knows fails no guard. */
export function unmatchedPatches(entry: Json, needed: Json): string[] {
  const present = patchesByObject(needed);
  return differingObjects(entry, needed).filter((object) => present.has(object));
}
