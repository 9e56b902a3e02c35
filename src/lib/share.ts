import type { Json, JsonObject } from './json.js';

// Each of these drops what maps to undefined, and returns its input when nothing changes, so that unchanged branches are shared.

export function mapItems(items: Json[], change: (item: Json, index: number) => Json | undefined): Json[] {
  const changed = items.map(change);
  return changed.every((item, index) => item === items[index]) ? items : changed.filter((item) => item !== undefined);
}

export function mapEntries(object: JsonObject, change: (item: Json, key: string) => Json | undefined): JsonObject {
  let copy: Map<string, Json> | undefined;
  for (const key of Object.keys(object)) {
    const changed = change(object[key] as Json, key);
    if (changed === object[key]) continue;
    copy ??= new Map(Object.entries(object));
    if (changed === undefined) copy.delete(key);
    else copy.set(key, changed);
  }
  return copy ? Object.fromEntries(copy) : object;
}
