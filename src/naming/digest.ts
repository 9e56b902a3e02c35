import { createHash } from 'node:crypto';
import objectHash from 'object-hash';
import { mapStrings, walk, type Json, type JsonObject, type Path } from '../lib/json.js';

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

function feed(write: (text: string) => void, value: Json): void {
  if (isSmall(value)) {
    // object-hash writes an object that it has met before as a back-reference, so it gets a fresh copy.
    const copy = mapStrings(value, (text) => text);
    objectHash.writeToStream(copy, SCHEME, { update: write });
  } else if (Array.isArray(value)) {
    write(`array:${value.length}:`);
    for (const item of value) feed(write, item);
  } else {
    const keys = Object.keys(value as JsonObject).sort();
    write(`object:${keys.length}:`);
    for (const key of keys) {
      feed(write, key);
      write(':');
      feed(write, (value as JsonObject)[key] ?? null);
      write(',');
    }
  }
}

/** Scheme v1. Every stored name depends on it, so it never changes. */
export function digestOf(value: Json): string {
  // The pieces are many and short, and each call into the hash costs more than joining them.
  const pieces: string[] = [];
  feed((text) => pieces.push(text), value);
  return createHash(SCHEME.algorithm).update(pieces.join('')).digest('hex');
}

/** `templates` are the new names of those that the Job creates or names. */
export function jobDigest(name: string, podTemplate: Json, templates: readonly string[]): string {
  return digestOf({ name, podTemplate, templates: [...templates].sort() });
}

/** Opens a digest wherever one is stored. */
export const STAMP_PREFIX = 'v1:';

export const stampOf = (digest: string | undefined): string => `${STAMP_PREFIX}${digest}`;

/** The first number that JSON, or JavaScript, cannot hold exactly. */
export function inexactNumberIn(spec: Json): Path | undefined {
  let found: Path | undefined;
  walk(spec, (value, path) => {
    if (typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value))) found ??= [...path];
  });
  return found;
}
