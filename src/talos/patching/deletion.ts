import { getIn, isObject, mapEntries, mapItems, type Json, type JsonObject, type Path } from '../../lib/json.js';
import { toPointer } from '../../lib/pointer.js';
import { shownPointer } from '../../lib/secrets/show.js';
import { spellingOf } from '../../lib/yaml/dialects.js';
import { ConfigFailure, type Minor } from '../config.js';
import { NEWEST_KNOWN } from '../known-versions.js';
import { shapeOf, titleOf } from '../schema/documents.js';
import { childShape, type Shape } from '../schema/shape.js';
import { isUnknown, mayHaveUnknownChild, printable, printablePath } from '../unknown.js';
import { Drafts, remove } from './drafts.js';
import { findItem } from './find-item.js';

/** One `$patch: delete`. An empty path is the whole document. */
export interface Deletion {
  readonly path: Path;
  /** For an item of the list at `path`: its first key and that key's value, which alone pick the item. */
  readonly item?: readonly [string, string];
}

const show = (path: Path): string => printable(shownPointer(toPointer(path)));

function deletionAt(path: Path, marked: JsonObject): Deletion {
  if (typeof path.at(-1) !== 'number') {
    if (path.every((step) => typeof step === 'string')) return { path };
    throw new ConfigFailure('invalid', `"$patch: delete" cannot delete ${show(path)}, a key inside a list item`);
  }
  const first = Object.entries(marked).find(([key]) => key !== '$patch');
  if (!first) throw new ConfigFailure('invalid', `"$patch: delete" at ${show(path)} has no key to find the item by`);
  const [key, value] = first;
  return { path: path.slice(0, -1), item: [key, typeof value === 'object' ? '' : spellingOf(value)] };
}

/** Splits a patch document into its deletions and the rest, from which whatever held only deletions is gone. */
export function takeDeletions(document: JsonObject): { deletions: Deletion[]; rest: JsonObject | undefined } {
  const deletions: Deletion[] = [];
  const take = (value: Json, path: Path): Json | undefined => {
    if (typeof value !== 'object' || value === null) return value;
    if (isObject(value) && isUnknown(value.$patch)) throw new ConfigFailure('unknowable', '"$patch" is not known yet');
    if (isObject(value) && value.$patch === 'delete') {
      deletions.push(deletionAt(path, value));
      return undefined;
    }
    const rest = Array.isArray(value)
      ? mapItems(value, (item, index) => take(item, [...path, index]))
      : mapEntries(value, (item, key) => take(item, [...path, key]));
    return rest !== value && Object.keys(rest).length === 0 ? undefined : rest;
  };
  return { deletions, rest: take(document, []) as JsonObject | undefined };
}

/** Talos finds the item to delete by comparing text, so no other kind of field can pick one. */
function canPickItem(list: Shape, key: string): boolean {
  const item = childShape(list, key);
  const field = item.type === 'record' ? item.fields.get(key)?.shape : item;
  return field?.type === 'text' || field?.type === 'any';
}

/** Returns whether there was such an item. */
function deleteItem(items: Json[], key: string, wanted: string, drafts: Drafts): boolean {
  const identityOf = (item: JsonObject): string | undefined => {
    const value = getIn(item, key) ?? '';
    return typeof value === 'string' ? value : undefined;
  };
  const index = findItem(items, { name: `delete by ${key}`, identityOf }, wanted, drafts);
  if (index >= 0) remove(items, index);
  return index >= 0;
}

/** Deletes a field, a map key or a list item from a decoded document. */
export function applyDeletion(
  document: JsonObject,
  { path, item }: Deletion,
  library: Minor,
  drafts: Drafts,
): JsonObject {
  const notFound = (depth: number, doubt: boolean): ConfigFailure => {
    const message = `"$patch: delete" finds no ${show(path.slice(0, depth))} in ${titleOf(document)}`;
    if (doubt || path.some(isUnknown)) return new ConfigFailure('unknowable', message);
    return new ConfigFailure('does-not-apply', message, show(path.slice(0, depth)));
  };

  let shape = shapeOf(document);
  let value: Json | undefined = document;
  for (const [depth, step] of path.entries()) {
    const key = String(step);
    const child: Json | undefined = typeof step === 'string' && isObject(value) ? getIn(value, key) : undefined;
    const last = depth === path.length - 1 && !item;
    // A field of a record is there even when unset; of a key that is not described, we cannot tell.
    const undescribed = shape.type === 'any' || (shape.type === 'record' && library > NEWEST_KNOWN);
    const declared = undescribed || (shape.type === 'record' && shape.fields.has(key));
    if (child === undefined && !declared) throw notFound(depth + 1, mayHaveUnknownChild(value));
    if (last && child === undefined) return document;
    if (last) return drafts.editAt(document, path.slice(0, -1), (parent) => remove(parent, key));
    shape = childShape(shape, key);
    const alwaysThere = shape.type === 'any' || (shape.type === 'record' && !shape.optional);
    if ((child ?? null) === null && !alwaysThere) throw notFound(depth + 1, mayHaveUnknownChild(value));
    if (isUnknown(child)) throw notFound(depth + 1, true);
    value = child;
  }

  const items = Array.isArray(value) ? value : [];
  const [key, wanted] = item ?? ['', ''];
  if (items.length > 0 && canPickItem(shape, key)) {
    let isDeleted = false;
    const edited = drafts.editAt(
      document,
      path,
      (list) => (isDeleted = deleteItem(list as Json[], key, wanted, drafts)),
    );
    if (isDeleted) return edited;
  }
  const doubt =
    isUnknown(key + wanted) || items.some((other) => mayHaveUnknownChild(other) || isUnknown(getIn(other, key)));
  const message = `"$patch: delete" finds no item with that ${printablePath([key])} at ${show(path)} in ${titleOf(document)}`;
  throw new ConfigFailure(doubt ? 'unknowable' : 'does-not-apply', message);
}
