// An entry is one item of a HelmRelease's `spec.postRenderers`: kustomize patches that do the renaming for one set of
// values. A guard is a patch that changes nothing, and fails the build once the chart renders something else.
import { groupBy } from '../../lib/collections.js';
import { equal, getIn, listAt, stringAt, type Json, type JsonObject, type Path } from '../../lib/json.js';
import { toPointer } from '../../lib/pointer.js';
import { keyInAnyNamespace } from '../../lib/kube/identity.js';
import { RBAC_GROUP } from '../../lib/kube/rbac.js';
import { isHook, OWN_API_VERSION, type Place, type Resource } from '../../lib/kube/resource.js';
import type { Renaming } from '../../render/renaming.js';
import { matchFinalBlocks, type EndsDocument } from './final-newline.js';
import { guardedPaths, isWatched, watchedKinds } from './guards.js';
import { addedMetadata, editOperations, guardOperations, RERUN, withEditsGuarded } from './operations.js';
import { exactPattern, jsonPatch, mappingText, mergePatch } from './patches.js';
import { ENTRY_MARK, type PostRenderStrategy } from './release.js';

/**
 * Marks each object of a watched kind that has a patch. One left unmarked fails the build. The last patch removes it.
 */
const COVERED = 'talos-hash/covered';
const COVERED_POINTER = toPointer(['metadata', 'annotations', COVERED]);

/**
 * Patches that fail if the object is missing. Only a merge patch with no target does that, and its error prints the
 * name that it looked for. So the object is briefly renamed to a text that tells the user what to do.
 */
function presenceGuard(target: JsonObject, { kind, name = '', value }: Resource, says = 'is gone'): JsonObject[] {
  const rename = (to: string): JsonObject[] =>
    jsonPatch(target, [{ op: 'replace', path: '/metadata/name', value: to }]);
  const namespace = stringAt(value, 'metadata', 'namespace');
  const metadata = { name: `STALE ${kind} ${name} ${says} - ${RERUN}`, ...(namespace && { namespace }) };
  const probe = { patch: mappingText({ apiVersion: value.apiVersion ?? null, kind, metadata }) };
  return [...rename(metadata.name), probe, ...rename(name)];
}

/** A name without the revision or hash that ends it: `migrate-17` gives `migrate-`. */
const withoutSuffix = (name: string): string => name.replace(/-(?=[a-z]*\d)[a-z\d]+$|-[a-f]{6,}$/, '-');

/**
 * Our item of `spec.postRenderers`. For a template named `workers`, its patches test that the spec is still the one
 * that was hashed, rename it to `workers-3f21f9`, and do the same to each reference.
 */
export interface Entry {
  /** `{ kustomize: { patches: […] } }` */
  value: JsonObject;
  /** The fields whose values the guards copy from the chart's output, and so into Git. */
  copied: Place[];
}

/** How the chart's objects will look when helm-controller passes them to the entry. */
export interface KustomizeInput {
  /** An object as kustomize will read it. */
  readByKustomize: (resource: Resource) => JsonObject;
  /** Picks the strings whose last newline depends on the controller's Helm. */
  endsDocument: EndsDocument;
  strategy: PostRenderStrategy | undefined;
}

export function compileEntry(renaming: Renaming, { readByKustomize, endsDocument, strategy }: KustomizeInput): Entry {
  const watched = watchedKinds(renaming);
  const guards = guardedPaths(renaming);
  const documents = [...new Set([...renaming.resources, ...guards.keys(), ...renaming.changes.keys()])].filter(
    ({ host }) => !host,
  );
  const byName = groupBy(documents, keyInAnyNamespace);
  const guardedPrefixes = new Set([...guards.keys()].map(({ name = '' }) => withoutSuffix(name)));

  const targetOf = (resource: Resource): JsonObject => {
    const { group, kind, name = '', value } = resource;
    const isInSeveralNamespaces = (byName.get(keyInAnyNamespace(resource))?.length ?? 0) > 1;
    const namespace = stringAt(value, 'metadata', 'namespace') || (isInSeveralNamespaces ? 'default' : undefined);
    // A Job that we do not touch may get a new suffix with every release, and must still match.
    const hasVaryingSuffix =
      group === 'batch' && withoutSuffix(name) !== name && !guardedPrefixes.has(withoutSuffix(name));
    return {
      ...(group && { group: exactPattern(group) }),
      kind: exactPattern(kind),
      ...(namespace && { namespace: exactPattern(namespace) }),
      name: hasVaryingSuffix ? `${exactPattern(withoutSuffix(name))}[a-z0-9]+` : exactPattern(name),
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

    // If the chart dropped a TalosConfigPatch, the entry would go on applying it, and a role under a new name would
    // grant the old template names. With "separate", the entry also runs on the hooks alone, so nothing can be
    // required.
    const mustExist = change && (change.value === null || resource.group === RBAC_GROUP) && strategy !== 'separate';
    // `matchFinalBlocks` overwrites each string that it matches, so it gets only fields that the edits write back.
    const writtenBack = guarded.filter((path) => path[0] !== 'metadata' && getIn(after, ...path) !== undefined);
    const { patches: matching, seen } = matchFinalBlocks(
      resource,
      target,
      readByKustomize(resource),
      writtenBack,
      endsDocument,
    );
    const opening = [...(mustExist ? presenceGuard(target, resource) : []), ...matching];
    const tests = guardOperations(resource, seen, guarded);
    if (change?.value === null)
      return [...opening, ...jsonPatch(target, tests), mergePatch(target, { $patch: 'delete' })];
    const mark = isWatched(resource, watched) ? [{ op: 'add', path: COVERED_POINTER, value: 'true' }] : [];
    const edits = [...mark, ...editOperations(before, after, seen, guarded)];
    const labels = addedMetadata('labels', before, after);
    const merges = [
      // With no strategy given, a controller may keep hooks from us. Pools would then name a template that nothing makes.
      ...(change && !mustExist && isHook(resource) && strategy === undefined
        ? presenceGuard(target, resource, 'is gone or needs postRenderStrategy combined')
        : []),
      // Only a merge can add a label whether or not the chart sets any.
      ...(labels.length > 0 ? [mergePatch(target, { metadata: { labels: Object.fromEntries(labels) } })] : []),
    ];
    // A merge drops nulls, so the tests come before it.
    return merges.length === 0
      ? [...opening, ...jsonPatch(target, [...tests, ...edits])]
      : [...opening, ...jsonPatch(target, tests), ...merges, ...jsonPatch(target, edits)];
  };

  // Helm's order depends on its version, so we sort. Committed entries have this order: do not change it.
  const sortKey = ({ kind, namespace, name }: Resource): string => `${kind}/${namespace}/${name}`;
  const sorted = [...groupBy(documents, sortKey)]
    .sort(([left], [right]) => (left < right ? -1 : 1))
    .map(([, [resource]]) => resource);
  const dropRequired = mergePatch({ group: 'talos-hash', kind: 'Required' }, { $patch: 'delete' });
  const patches = [
    { ...dropRequired, patch: `${ENTRY_MARK}\n${stringAt(dropRequired, 'patch')}` },
    ...sorted.flatMap(patchesFor),
    // kustomize ignores a patch whose target matches nothing. These fail on any watched object that got no patch.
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

/** The objects whose patches in `needed` are not those in `entry`. An object that only `entry` has fails no guard. */
export function unmatchedPatches(entry: Json, needed: Json): string[] {
  const present = patchesByObject(needed);
  return differingObjects(entry, needed).filter((object) => present.has(object));
}
