import { isObject, startsWith, stringAt, type Json, type JsonObject, type Path } from '../json.js';

export interface ObjectInDocument {
  value: JsonObject;
  /** From the document's root. */
  path: Path;
}

/** The objects of a document: itself, or the items of a List. */
export function objectsIn(value: Json, path: Path = []): ObjectInDocument[] {
  if (!isObject(value)) return [];
  const isList = Array.isArray(value.items) && stringAt(value, 'kind')?.endsWith('List');
  if (!isList) return [{ value, path }];
  return (value.items as Json[]).flatMap((item, index) => objectsIn(item, [...path, 'items', index]));
}

/** `path` without `base` at its start; undefined if it does not start so. */
export function relativeTo(base: Path, path: Path | undefined): Path | undefined {
  return path && startsWith(path, base) ? path.slice(base.length) : undefined;
}
