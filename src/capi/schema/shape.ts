import {
  entriesAt,
  getIn,
  isObject,
  mapEntries,
  mapItems,
  type Json,
  type JsonObject,
  type Path,
} from '../../lib/json.js';

/**
 * The fields that a value may have, such as `{selector: {matchLabels: ANY}}`. A list has the shape of its items.
 * `ANY` is a scalar, a mapping with keys of the user's choice, or a part that we do not check.
 */
export type Shape = Fields | typeof ANY;
export interface Fields {
  readonly [name: string]: Shape;
}
export const ANY = null;

/** `fields('key value', {nested})` has the two fields `key` and `value` of any shape, and `nested`. */
export function fields(names: string, nested: Fields = {}): Fields {
  return { ...Object.fromEntries(names.split(' ').map((name) => [name, ANY])), ...nested };
}

const OBJECT_META = fields(
  'name generateName namespace labels annotations finalizers ownerReferences uid resourceVersion generation ' +
    'creationTimestamp deletionTimestamp deletionGracePeriodSeconds managedFields selfLink',
);

/** A whole Kubernetes object, from the fields beside its metadata. */
export const objectWith = (own: Fields): Fields => ({
  ...fields('apiVersion kind status', own),
  metadata: OBJECT_META,
});

/** What the API server keeps of a value with this OpenAPI schema. */
export function shapeOfSchema(schema: Json | undefined): Shape {
  const items = getIn(schema, 'items');
  if (items) return shapeOfSchema(items);
  const properties = entriesAt(schema, 'properties');
  const openers = ['additionalProperties', 'x-kubernetes-preserve-unknown-fields', 'x-kubernetes-embedded-resource'];
  if (properties.length === 0 || openers.some((key) => getIn(schema, key))) return ANY;
  return Object.fromEntries(properties.map(([name, property]) => [name, shapeOfSchema(property)]));
}

export const has = (shape: Fields, name: string): boolean => Object.hasOwn(shape, name);

/** Whether the shape has a field at this path, whose list indexes do not count. */
export function hasPath(shape: Shape, [step, ...rest]: Path): boolean {
  if (step === undefined || shape === ANY) return true;
  return typeof step === 'number' ? hasPath(shape, rest) : has(shape, step) && hasPath(shape[step] ?? ANY, rest);
}

/** The path of every field, parents first. */
export function pathsIn(shape: Shape): string[][] {
  return Object.entries(shape ?? {}).flatMap(([name, child]) => [
    [name],
    ...pathsIn(child).map((path) => [name, ...path]),
  ]);
}

/** Passes each mapping whose fields the shape lists through `change`, children first. Untouched branches are shared. */
export function mapMappings(
  root: JsonObject,
  shape: Shape,
  change: (mapping: JsonObject, known: Fields, path: Path) => JsonObject,
): JsonObject {
  const enter = (value: Json, known: Shape, path: Path): Json => {
    if (known === ANY) return value;
    if (Array.isArray(value)) return mapItems(value, (item, index) => enter(item, known, [...path, index]));
    if (!isObject(value)) return value;
    const inner = mapEntries(value, (child, key) =>
      has(known, key) ? enter(child, known[key] ?? ANY, [...path, key]) : child,
    );
    return change(inner, known, path);
  };
  return enter(root, shape, []) as JsonObject;
}
