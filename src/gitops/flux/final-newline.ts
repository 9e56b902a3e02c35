// Some Helm versions drop the last newline of a `|` block that ends a document, and others keep it. A guard has to
// accept both, but a JSON Patch `test` knows only one value. A patch's target, however, matches `apiVersion` by
// regular expression. So the string is briefly made the object's `apiVersion`, and a patch aimed at it swaps the
// string for a fixed word. The guard then tests for that word, and the edits write the planned string back.
import { getIn, setIn, walk, type JsonObject, type Path } from '../../lib/json.js';
import { toPointer } from '../../lib/pointer.js';
import { withoutFinalNewlines } from '../../lib/text.js';
import type { Resource } from '../../lib/kube/resource.js';
import { staleKey } from './operations.js';
import { exactPattern, jsonPatch } from './patches.js';

const MATCHED = 'matched by talos-hash';
/** The annotation that holds the real `apiVersion` meanwhile. */
const SAVED_API_VERSION = 'talos-hash/api-version';
const SAVED_POINTER = toPointer(['metadata', 'annotations', SAVED_API_VERSION]);

/** Whether a string was written as a `|` block at the very end of a document. */
export type EndsDocument = (text: string) => boolean;

/** kustomize splits an `apiVersion` at its first slash. An empty pattern would match any text, so each is a group. */
function apiVersionPattern(text: string): JsonObject {
  const pattern = exactPattern(withoutFinalNewlines(text)).replaceAll('\n', '\\n');
  const slash = pattern.indexOf('/');
  return { group: `(${pattern.slice(0, Math.max(slash, 0))})`, version: `${pattern.slice(slash + 1)}\\n*` };
}

function matchingPatches(resource: Resource, target: JsonObject, path: Path, text: string): JsonObject[] {
  const [stale, root] = [staleKey(resource), path.slice(0, 1)];
  const { kind = null, namespace, name = null } = target;
  const savedTarget = { kind, ...(namespace && { namespace }), name, annotationSelector: SAVED_API_VERSION };
  return [
    ...jsonPatch(target, [
      { op: 'move', from: '/apiVersion', path: SAVED_POINTER },
      // The copy goes through this key, so that the error for a missing string says to run the command again.
      { op: 'add', path: toPointer([stale]), value: {} },
      { op: 'copy', from: toPointer(root), path: toPointer([stale, ...root]) },
      { op: 'copy', from: toPointer([stale, ...path]), path: '/apiVersion' },
      { op: 'remove', path: toPointer([stale]) },
    ]),
    ...jsonPatch({ ...savedTarget, ...apiVersionPattern(text) }, [
      { op: 'replace', path: toPointer(path), value: MATCHED },
    ]),
    ...jsonPatch(savedTarget, [{ op: 'move', from: SAVED_POINTER, path: '/apiVersion' }]),
  ];
}

/** Patches that replace each such string in `regions` with the fixed word, and the object after them. */
export function matchFinalBlocks(
  resource: Resource,
  target: JsonObject,
  seen: JsonObject,
  regions: readonly Path[],
  endsDocument: EndsDocument,
): { patches: JsonObject[]; seen: JsonObject } {
  const blocks: { path: Path; text: string }[] = [];
  for (const region of regions) {
    walk(getIn(seen, ...region) ?? null, (text, inner) => {
      if (typeof text === 'string' && endsDocument(text)) blocks.push({ path: [...region, ...inner], text });
    });
  }
  return {
    patches: blocks.flatMap(({ path, text }) => matchingPatches(resource, target, path, text)),
    seen: blocks.reduce((value, { path }) => setIn(value, path, MATCHED), seen),
  };
}
