import { compare } from 'fast-json-patch';
import { unique } from '../../lib/collections.js';
import {
  entriesAt,
  getIn,
  isObject,
  setIn,
  startsWith,
  type Json,
  type JsonObject,
  type Path,
} from '../../lib/json.js';
import { fromPointer, toPointer } from '../../lib/pointer.js';
import type { Resource } from '../../lib/kube/resource.js';
import { countedLists, outermost } from './guards.js';

export const RERUN = 'run talos-hash flux';

function changedPaths(before: JsonObject, after: JsonObject): Path[] {
  return compare(before, after).map(({ path }) => fromPointer(path));
}

/** Adds a guarded path for each edit that has none: the outermost list that it touches, or else its own field. */
export function withEditsGuarded(before: JsonObject, after: JsonObject, guarded: readonly Path[]): Path[] {
  const isNewRule = (path: Path): boolean => path[0] === 'rules' && path.length === 2;
  const unguarded = changedPaths(before, after).filter(
    (path) => path[0] !== 'metadata' && !isNewRule(path) && !guarded.some((region) => startsWith(path, region)),
  );
  const upToList = (path: Path): Path =>
    path.slice(
      0,
      path.concat(0).findIndex((step) => typeof step === 'number'),
    );
  return outermost([...guarded, ...unguarded.map(upToList)]);
}

/**
 * kustomize's error for a failed operation holds only its path. So guards test a copy of the object under this key,
 * which tells the user what to do.
 */
export const staleKey = ({ kind, name }: Resource): string => `STALE ${kind} ${name}, ${RERUN}`;

/**
 * JSON Patch operations that fail unless each guarded field has its value in `seen`, the object as kustomize reads it.
 */
export function guardOperations(resource: Resource, seen: JsonObject, guarded: readonly Path[]): JsonObject[] {
  const at = (path: Path): string => toPointer([staleKey(resource), ...path]);
  // A missing key tests equal to null, but only where its parent exists. kustomize itself adds annotations.
  const existing = (path: Path): Path =>
    path.length <= 1 || path.at(-2) === 'annotations' || getIn(seen, ...path.slice(0, -1))
      ? path
      : existing(path.slice(0, -1));
  const test = (path: Path): JsonObject => ({ op: 'test', path: at(path), value: getIn(seen, ...path) ?? null });
  const counts = countedLists(resource).flatMap((path): JsonObject[] => {
    const list = getIn(seen, ...path);
    if (!Array.isArray(list)) return [test(existing(path))];
    return [
      { op: 'add', path: at([...path, '-']), value: 'end' },
      { op: 'test', path: at([...path, list.length]), value: 'end' },
    ];
  });
  const tests = [...guarded.map(existing).map(test), ...counts];
  if (tests.length === 0) return [];
  const roots = unique([...guarded, ...countedLists(resource)].map((path) => path[0] ?? ''));
  return [
    { op: 'add', path: at([]), value: {} },
    ...roots.map((root) => ({ op: 'copy', from: toPointer([root]), path: at([root]) })),
    ...tests,
    { op: 'remove', path: at([]) },
  ];
}

/** A strategic merge patch drops the keys that hold null. */
function withoutNulls(value: Json): Json {
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, item]) => (item === null ? [] : [[key, withoutNulls(item)]])),
  );
}

export function addedMetadata(key: 'labels' | 'annotations', before: JsonObject, after: JsonObject): [string, Json][] {
  return entriesAt(after, 'metadata', key).filter(([name, value]) => getIn(before, 'metadata', key, name) !== value);
}

/**
 * The operations that turn `seen`, the object as kustomize reads it, into `after`. They also set guarded fields that
 * the renaming left alone, since kustomize may read a value differently from how it was hashed.
 */
export function editOperations(
  before: JsonObject,
  after: JsonObject,
  seen: JsonObject,
  guarded: readonly Path[],
): JsonObject[] {
  const isMark = (path: Path): boolean => path[0] === 'metadata' && path[1] !== 'name';
  const wanted = [...guarded, ...changedPaths(before, after)]
    .filter((path) => !isMark(path) && getIn(after, ...path) !== undefined)
    .reduce((value, path) => setIn(value, path, getIn(after, ...path) ?? null), seen);
  const wasMerged = addedMetadata('labels', before, after).length > 0;
  const edits = compare(wasMerged ? { ...seen, spec: withoutNulls(seen.spec ?? null) } : seen, wanted).map(
    (operation): JsonObject => {
      const appendsRule = operation.op === 'add' && /^\/rules\/\d+$/.test(operation.path);
      return { ...(operation as unknown as JsonObject), path: appendsRule ? '/rules/-' : operation.path };
    },
  );
  const annotations = addedMetadata('annotations', before, after).map(([key, value]) => ({
    op: 'add',
    path: toPointer(['metadata', 'annotations', key]),
    value,
  }));
  return [...annotations, ...edits];
}
