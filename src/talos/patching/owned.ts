import type { Json, JsonObject } from '../../lib/json.js';

/**
 * Configs share their unchanged branches, so a patch must copy what it edits. These are the lists and mappings that
 * earlier patches copied and that nobody else holds. Editing them in place keeps a long list of patches linear.
 */
export type Owned = Set<Json>;

/** `value` itself if it is owned, or else an owned copy. */
export function editable<Value extends JsonObject | Json[]>(value: Value, owned: Owned): Value {
  if (owned.has(value)) return value;
  const copy = (Array.isArray(value) ? [...value] : { ...value }) as Value;
  owned.add(copy);
  return copy;
}

/** An assignment for which `__proto__` is a key like any other. */
export function put(object: JsonObject, key: string, value: Json): void {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}
