import { isObject, type Json, type JsonObject, mapEntries, mapItems } from '../../lib/json.js';
import type { RecordShape, Shape } from './shape.js';

function isOptional(shape: Shape): boolean {
  return shape.type === 'free' || shape.type === 'any' || ('optional' in shape && shape.optional === true);
}

/** What an unset field reads as. */
function zeroOf(shape: Shape): Json {
  if (isOptional(shape)) return null;
  if (shape.type === 'record') return encodeRecord({}, shape);
  if (shape.type === 'list') return [];
  if (shape.type === 'map') return {};
  return shape.type === 'integer' ? 0 : shape.type === 'flag' ? false : '';
}

/** Whether Talos cannot tell the value from an unset one. */
export function isZero(value: Json, shape: Shape): boolean {
  if (value === null) return true;
  if (isOptional(shape)) return false;
  if (typeof value === 'object') return Object.keys(value).length === 0;
  if (shape.type === 'duration' && typeof value === 'string') return /^(0+[a-z\u00b5]*)*$/.test(value);
  return value === '' || value === 0 || value === false;
}

function encodeRecord(value: JsonObject, shape: RecordShape): JsonObject {
  let written = mapEntries(value, (item, key) => {
    const field = shape.fields.get(key);
    if (!field) return item;
    const encoded = encode(item, field.shape);
    return field.writtenWhenEmpty || !isZero(encoded, field.shape) ? encoded : undefined;
  });
  for (const [key, field] of shape.fields) {
    if (field.writtenWhenEmpty && !Object.hasOwn(written, key)) written = { ...written, [key]: zeroOf(field.shape) };
  }
  return written;
}

/** A decoded value as Talos writes it back. Which empty fields it writes decides what a later JSON patch finds. */
export function encode(value: Json, shape: Shape): Json {
  if (value === null) return zeroOf(shape);
  if (shape.type === 'list' && Array.isArray(value)) {
    return mapItems(value, (item) => (item === null && !isOptional(shape.item) ? undefined : encode(item, shape.item)));
  }
  if (shape.type === 'map' && isObject(value)) return mapEntries(value, (item) => encode(item, shape.item));
  return shape.type === 'record' && isObject(value) ? encodeRecord(value, shape) : value;
}
