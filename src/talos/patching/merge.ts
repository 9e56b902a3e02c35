import { getIn, isObject, type Json, type JsonObject, type Path } from '../../lib/json.js';
import { flowText } from '../../lib/yaml/write.js';
import { ConfigFailure, type Minor } from '../config.js';
import { NEWEST_KNOWN, supports } from '../known-versions.js';
import { encode, isZero } from '../schema/encode.js';
import { childShape, type ListShape, type Shape } from '../schema/shape.js';
import { isUnknown, printablePath } from '../unknown.js';
import { partsOfUrl } from '../values/addresses.js';
import { editable, put, type Owned } from './owned.js';

/** Whole and fractional numbers differ too, but `1.0` has lost its point by now. */
function typeOf(value: Json): string {
  if (value === null) return 'null';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a mapping';
  return typeof value === 'string' ? 'text' : typeof value === 'boolean' ? 'a flag' : 'a number';
}

/** Talos merges a URL part by part, so `example.org`, which is only a path to Go, keeps the host that was there. */
function mergeUrl(left: Json, right: Json): Json {
  const parts = typeof right === 'string' ? partsOfUrl(right) : undefined;
  const keepsHost = typeof left === 'string' && parts?.host === '' && !/^[a-z][\w+.-]*:[^/]/i.test(right as string);
  return keepsHost ? `${left}${parts.path.replace(/^(?=[^/])/, '/')}` : right;
}

/** Two items of a keyed list merge when this is the same for both. */
function identityBy(key: string, item: Json, shape: Shape): string {
  const value = encode(getIn(item, key) ?? null, childShape(shape, key));
  return `${key} ${flowText(isObject(value) ? Object.entries(value).sort() : value)}`;
}

/** The identity by which an item of a patch looks for its partner, if it does. */
function identityToMergeBy(item: Json, { item: shape, mergeBy = [] }: ListShape): string | undefined {
  const isSet = (key: string): boolean => identityBy(key, item, shape) !== identityBy(key, null, shape);
  const key = mergeBy.length === 1 ? mergeBy[0] : mergeBy.find(isSet);
  // Talos compares the addresses of two `physical` flags, not their values.
  if (key === undefined || !isObject(item) || (getIn(item, key, 'physical') ?? null) !== null) return undefined;
  return identityBy(key, item, shape);
}

/** For each owned list that merges by key: the first item with each identity. */
const indexes = new WeakMap<Json[], Map<string, number>>();

/** The strategic merge of two decoded documents. It edits in place what is `owned`. */
export function mergeDocument(
  document: JsonObject,
  patch: JsonObject,
  root: Shape,
  library: Minor,
  owned: Owned,
): JsonObject {
  const mergeList = (left: Json[], right: Json[], shape: ListShape, path: Path): Json[] => {
    const items = editable(left, owned);
    const index = indexes.get(items) ?? new Map<string, number>();
    const note = (item: Json, position: number): void => {
      for (const identity of isObject(item)
        ? (shape.mergeBy ?? []).map((key) => identityBy(key, item, shape.item))
        : [])
        if (!index.has(identity)) index.set(identity, position);
    };
    if (!indexes.has(items)) items.forEach(note);
    indexes.set(items, index);
    for (const item of right) {
      const position = index.get(identityToMergeBy(item, shape) ?? '') ?? items.length;
      items[position] =
        position < items.length ? merge(items[position] as Json, item, shape.item, [...path, position]) : item;
      note(items[position], position);
    }
    return items;
  };

  const append = (left: Json[], right: Json[]): Json[] => {
    const items = editable(left, owned);
    for (const item of right) items.push(item);
    return items;
  };

  const mergeObject = (left: JsonObject, right: JsonObject, shape: Shape, path: Path): JsonObject => {
    const merged = editable(left, owned);
    for (const [key, value] of Object.entries(right)) {
      put(merged, key, merge(getIn(merged, key) ?? null, value, childShape(shape, key), [...path, key]));
    }
    return merged;
  };

  const merge = (left: Json, right: Json, shape: Shape, path: Path): Json => {
    const keyed = shape.type === 'list' && shape.mergeBy !== undefined;
    // Even into an unset list the items go one by one, and so merge with each other.
    if (keyed && Array.isArray(right) && !isUnknown(left)) {
      return mergeList(Array.isArray(left) ? left : [], right, shape, path);
    }
    if (left === null || isUnknown(right)) return right;
    if (shape.type === 'free' && !isUnknown(left) && typeOf(left) !== typeOf(right) && library <= NEWEST_KNOWN) {
      const where = printablePath(path);
      throw new ConfigFailure(
        'does-not-apply',
        `${where} is ${typeOf(left)}, and a merge cannot make it ${typeOf(right)}`,
      );
    }
    if (shape.type === 'argument' && supports(library, 'listArguments')) return right;
    if (right === null) return left;
    if (shape.type === 'text' && shape.optional && shape.format?.rule === 'url') return mergeUrl(left, right);
    if ('replaced' in shape && shape.replaced) return shape.type === 'map' && isZero(right, shape) ? left : right;
    if (typeof right !== 'object') {
      const untypedZero = (shape.type === 'free' || shape.type === 'any') && (right === '' || right === 0);
      return untypedZero || isZero(right, shape) ? left : right;
    }
    if (isUnknown(left)) return left;
    if (Array.isArray(right)) return Array.isArray(left) ? append(left, right) : right;
    return isObject(left) ? mergeObject(left, right, shape, path) : right;
  };

  return mergeObject(document, patch, root, []);
}
