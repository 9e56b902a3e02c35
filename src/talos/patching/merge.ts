import { getIn, isObject, type Json, type JsonObject, type Path } from '../../lib/json.js';
import { flowText } from '../../lib/yaml/write.js';
import { ConfigFailure, type Minor } from '../config.js';
import { NEWEST_KNOWN, supports } from '../known-versions.js';
import { encode, isZero } from '../schema/encode.js';
import { childShape, type ListShape, type Shape } from '../schema/shape.js';
import { isUnknown, printablePath } from '../unknown.js';
import { partsOfUrl } from '../values/addresses.js';
import { Drafts } from './drafts.js';
import { findItem } from './find-item.js';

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
  const value = encode(getIn(item, key) ?? null, childShape(shape, key), NEWEST_KNOWN);
  return flowText(isObject(value) ? Object.entries(value).sort() : value);
}

/** The key by which an item of a patch looks for the item to merge into. Undefined if it is simply appended. */
function mergeKeyOf(item: Json, { item: shape, mergeBy = [] }: ListShape): string | undefined {
  const isSet = (key: string): boolean => identityBy(key, item, shape) !== identityBy(key, null, shape);
  const key = mergeBy.length === 1 ? mergeBy[0] : mergeBy.find(isSet);
  // Talos compares the pointers of two `physical` flags, not their values, so such selectors are never equal.
  return key !== undefined && isObject(item) && (getIn(item, key, 'physical') ?? null) === null ? key : undefined;
}

/** The index of the item that an item of a patch merges into, or -1. */
function findMatch(items: Json[], item: Json, shape: ListShape, drafts: Drafts): number {
  const key = mergeKeyOf(item, shape);
  if (key === undefined) return -1;
  const identityOf = (each: Json): string => identityBy(key, each, shape.item);
  return findItem(items, { name: `merge by ${key}`, identityOf }, identityOf(item), drafts);
}

/** The strategic merge of two decoded documents. */
export function mergeDocument(
  document: JsonObject,
  patch: JsonObject,
  root: Shape,
  library: Minor,
  drafts: Drafts,
): JsonObject {
  const mergeList = (left: Json[], right: Json[], shape: ListShape, path: Path): Json[] => {
    const items = drafts.of(left);
    for (const item of right) {
      const index = findMatch(items, item, shape, drafts);
      if (index < 0) drafts.set(items, items.length, item);
      else drafts.set(items, index, merge(items[index] as Json, item, shape.item, [...path, index]));
    }
    return items;
  };

  const append = (left: Json[], right: Json[]): Json[] => {
    const items = drafts.of(left);
    for (const item of right) drafts.set(items, items.length, item);
    return items;
  };

  const mergeObject = (left: JsonObject, right: JsonObject, shape: Shape, path: Path): JsonObject => {
    const merged = drafts.of(left);
    for (const [key, value] of Object.entries(right)) {
      drafts.set(merged, key, merge(getIn(merged, key) ?? null, value, childShape(shape, key), [...path, key]));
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
