import { isObject, type Json, type JsonObject } from '../../lib/json.js';
import { Drafts } from './drafts.js';

/** For each list: the items that have had each identity. Some may have been removed or changed since. */
const indexes = new WeakMap<Json[], Map<string, Set<JsonObject>>>();

/** A way to tell the items of a list apart, such as by their `interface`. Each has a name of its own. */
export interface Identifier {
  name: string;
  identityOf(item: JsonObject): string | undefined;
}

/** The index of the first item of a draft that has this identity, or -1. Each item is identified once per change. */
export function findItem(items: Json[], identifier: Identifier, identity: string, drafts: Drafts): number {
  const index = indexes.get(items) ?? new Map<string, Set<JsonObject>>();
  indexes.set(items, index);
  const keyFor = (each: string): string => `${identifier.name}\n${each}`;
  for (const item of (drafts.takeChanges(items, identifier.name) ?? items).filter(isObject)) {
    const own = identifier.identityOf(item);
    if (own !== undefined) index.set(keyFor(own), (index.get(keyFor(own)) ?? new Set<JsonObject>()).add(item));
  }

  const candidates = index.get(keyFor(identity)) ?? new Set();
  const matches = (item: Json): boolean =>
    isObject(item) && candidates.has(item) && identifier.identityOf(item) === identity;
  for (const item of candidates) {
    const position = matches(item) ? items.indexOf(item) : -1;
    if (position >= 0) return candidates.size === 1 ? position : items.findIndex(matches);
    candidates.delete(item);
  }
  return -1;
}
