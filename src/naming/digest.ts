import { createHash, type Hash } from 'node:crypto';
import objectHash from 'object-hash';
import { mapStrings, walk, type Json, type JsonObject, type Path } from '../base/json.js';

const SCHEME = { algorithm: 'sha256', respectType: false } as const;

/**
 * object-hash takes time that grows with the square of a tree's objects, so a larger tree goes to it in pieces.
 * `feed` writes between the pieces just what object-hash would, so this number has no bearing on a digest.
 */
const MOST_OBJECTS = 2000;

function isSmall(value: Json): boolean {
  let count = 0;
  const fits = (each: Json): boolean =>
    typeof each !== 'object' || each === null || (++count <= MOST_OBJECTS && Object.values(each).every(fits));
  return fits(value);
}

function feed(hash: Hash, value: Json): void {
  if (isSmall(value)) {
    // object-hash writes an object that it has met before as a back-reference, so it gets a fresh copy.
    objectHash.writeToStream(
      mapStrings(value, (text) => text),
      SCHEME,
      hash,
    );
  } else if (Array.isArray(value)) {
    hash.update(`array:${value.length}:`);
    for (const item of value) feed(hash, item);
  } else {
    const keys = Object.keys(value as JsonObject).sort();
    hash.update(`object:${keys.length}:`);
    for (const key of keys) {
      feed(hash, key);
      feed(hash.update(':'), (value as JsonObject)[key] ?? null);
      hash.update(',');
    }
  }
}

/** Scheme v1. Every stored name depends on it, so it never changes. */
export function digestOf(value: Json): string {
  const hash = createHash(SCHEME.algorithm);
  feed(hash, value);
  return hash.digest('hex');
}

/** The first number that JSON, or JavaScript, cannot hold exactly. */
export function inexactNumberIn(spec: Json): Path | undefined {
  let found: Path | undefined;
  walk(spec, (value, path) => {
    if (typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value))) found ??= [...path];
  });
  return found;
}
