import { isObject, type Json, type JsonObject } from '../../lib/json.js';
import type { Minor } from '../config.js';
import { supports } from '../known-versions.js';
import { EVERY_CHILD, type ChildMapper, type FieldShape, type RecordShape, type Shape } from './shape.js';

/** Whether Talos can tell such a value that is unset from one that is zero, as with a pointer in Go. */
function isOptional(shape: Shape): boolean {
  return shape.type === 'free' || shape.type === 'any' || ('optional' in shape && shape.optional === true);
}

/** What an unset field reads as. */
function zeroOf(shape: Shape, library: Minor): Json {
  if (isOptional(shape)) return null;
  if (shape.type === 'record') return encodeRecord({}, shape, library, EVERY_CHILD);
  if (shape.type === 'list') return [];
  if (shape.type === 'map') return {};
  return shape.type === 'integer' ? 0 : shape.type === 'flag' ? false : '';
}

/** A key that each mapping had when we last looked, since listing all its keys after every patch would be quadratic. */
const someKey = new WeakMap<JsonObject, string | undefined>();

function hasKeys(value: JsonObject): boolean {
  const known = someKey.get(value);
  if (known === undefined || !Object.hasOwn(value, known)) someKey.set(value, Object.keys(value).at(-1));
  return someKey.get(value) !== undefined;
}

/** Whether Talos cannot tell the value from an unset one. */
export function isZero(value: Json, shape: Shape): boolean {
  if (value === null) return true;
  if (isOptional(shape)) return false;
  if (typeof value === 'object') return Array.isArray(value) ? value.length === 0 : !hasKeys(value);
  if (shape.type === 'duration' && typeof value === 'string') return /^(0+[a-z\u00b5]*)*$/.test(value);
  return value === '' || value === 0 || value === false;
}

function encodeRecord(value: JsonObject, shape: RecordShape, library: Minor, mapper: ChildMapper): JsonObject {
  const isAlwaysWritten = ({ writtenWhenEmpty, omittedFrom = Infinity }: FieldShape): boolean =>
    writtenWhenEmpty && library < omittedFrom;
  let written = mapper.mapEntries(value, (item, key) => {
    const field = shape.fields.get(key);
    if (!field) return item;
    const encoded = encode(item, field.shape, library, mapper);
    return isAlwaysWritten(field) || !isZero(encoded, field.shape) ? encoded : undefined;
  });
  for (const [key, field] of shape.fields) {
    if (isAlwaysWritten(field) && !Object.hasOwn(written, key))
      written = { ...written, [key]: zeroOf(field.shape, library) };
  }
  return written;
}

/** A decoded value as Talos writes it back. Which empty fields it writes decides what a later JSON patch finds. */
export function encode(value: Json, shape: Shape, library: Minor, mapper = EVERY_CHILD): Json {
  if (shape.type === 'argument' && supports(library, 'listArguments')) return value === '' ? null : value;
  if (value === null) return zeroOf(shape, library);
  if (shape.type === 'list' && Array.isArray(value)) {
    return mapper.mapItems(value, (item) =>
      item === null && !isOptional(shape.item) ? undefined : encode(item, shape.item, library, mapper),
    );
  }
  if (shape.type === 'map' && isObject(value))
    return mapper.mapEntries(value, (item) => encode(item, shape.item, library, mapper));
  return shape.type === 'record' && isObject(value) ? encodeRecord(value, shape, library, mapper) : value;
}
