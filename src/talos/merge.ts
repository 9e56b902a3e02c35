import { equal, getIn, isObject, type Json, type JsonObject, type Path } from '../base/json.js';
import { ConfigFailure, NEWEST_KNOWN, type Minor } from './config.js';
import { encode, isZero, zeroOf } from './encode.js';
import { childShape, type ListShape, type Shape } from './shape.js';
import { isUnknown, printablePath } from './unknown.js';

const ARGUMENTS_REPLACED_SINCE: Minor = 13;

/** Whole and fractional numbers differ too, but `1.0` has lost its point by now. */
function typeOf(value: Json): string {
  if (value === null) return 'null';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a mapping';
  return typeof value === 'string' ? 'text' : typeof value === 'boolean' ? 'a flag' : 'a number';
}

/** The index of the item that `item` merges into, or -1. */
function findPartner(items: readonly Json[], item: Json, { item: shape, mergeBy = [] }: ListShape): number {
  const read = (from: Json, key: string): Json => encode(getIn(from, key) ?? null, childShape(shape, key));
  const key =
    mergeBy.length === 1 ? mergeBy[0] : mergeBy.find((name) => read(item, name) !== zeroOf(childShape(shape, name)));
  if (key === undefined || !isObject(item)) return -1;
  const wanted = read(item, key);
  // Talos compares the addresses of two `physical` flags, not their values.
  if (getIn(wanted, 'physical') !== undefined) return -1;
  return items.findIndex((other) => isObject(other) && equal(read(other, key), wanted));
}

/** The strategic merge of two decoded documents. */
export function mergeDocument(document: JsonObject, patch: JsonObject, root: Shape, library: Minor): JsonObject {
  const mergeList = (left: Json[], right: Json[], shape: ListShape, path: Path): Json[] => {
    const items = [...left];
    for (const item of right) {
      const index = findPartner(items, item, shape);
      if (index < 0) items.push(item);
      else items[index] = merge(items[index] as Json, item, shape.item, [...path, index]);
    }
    return items;
  };

  const mergeObject = (left: JsonObject, right: JsonObject, shape: Shape, path: Path): JsonObject => {
    const merged = new Map(Object.entries(left));
    for (const [key, value] of Object.entries(right)) {
      merged.set(key, merge(merged.get(key) ?? null, value, childShape(shape, key), [...path, key]));
    }
    return Object.fromEntries(merged);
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
    if (shape.type === 'argument' && library >= ARGUMENTS_REPLACED_SINCE) return right;
    if (right === null) return left;
    if ('replaced' in shape && shape.replaced) return shape.type === 'map' && isZero(right, shape) ? left : right;
    if (typeof right !== 'object') {
      const untypedZero = (shape.type === 'free' || shape.type === 'any') && (right === '' || right === 0);
      return untypedZero || isZero(right, shape) ? left : right;
    }
    if (isUnknown(left)) return left;
    if (Array.isArray(right)) return Array.isArray(left) ? [...left, ...right] : right;
    return isObject(left) ? mergeObject(left, right, shape, path) : right;
  };

  return mergeObject(document, patch, root, []);
}
