import { getIn, isObject, type Json, type JsonObject } from '../../lib/json.js';
import { GENERATED, placeholder } from '../../lib/placeholder.js';
import type { Config } from '../config.js';
import { isUnknown, mayHaveUnknownChild } from '../unknown.js';

// How rules read a config. A run-time value may turn out to be anything, so these functions call it neither set nor
// unset. A rule that uses only them never reports a fault because of one.

/** What a lookup finds: undefined if nothing is there. */
export type Found = Json | undefined;

const UNKNOWN = placeholder('unknown');

/** Every rule asks for its paths of every config, so each is split once. */
const splitPaths = new Map<string, string[]>();

/** The value at a path such as `machine.install.disk`, or a placeholder if a run-time value may supply it. */
export function at(value: Found, path: string): Found {
  let keys = splitPaths.get(path);
  if (!keys) splitPaths.set(path, (keys = path.split('.')));
  let current = value;
  for (let index = 0; index < keys.length; index++) {
    if (current === undefined || current === null) return undefined;
    current = getIn(current, keys[index] as string) ?? (mayHaveUnknownChild(current) ? UNKNOWN : undefined);
  }
  return current;
}

/** A value that is nothing but a run-time placeholder may turn out empty. A generated one never does. */
const mayBeEmpty = (value: Found): boolean => isUnknown(value) && value !== GENERATED && /^\0[^\0]*\0$/.test(value);

/** Left out, or null. */
export const isAbsent = (value: Found): boolean => value === undefined || value === null;

/** Written, even if empty or false. */
export const isPresent = (value: Found): boolean => !isAbsent(value) && !mayBeEmpty(value);

/** Absent, empty, zero or false. */
export const isUnset = (value: Found): boolean =>
  !value || (typeof value === 'object' && Object.keys(value).length === 0);

export const isSet = (value: Found): boolean => !isUnset(value) && !mayBeEmpty(value);

/** Text that holds no placeholder. */
export function textOf(value: Found): string | undefined {
  return typeof value === 'string' && !isUnknown(value) ? value : undefined;
}

/** NaN, with which every comparison fails, for a run-time value. */
export function numberOf(value: Found, unset = 0): number {
  return isAbsent(value) ? unset : typeof value === 'number' ? value : NaN;
}

export function itemsOf(value: Found): Json[] {
  return Array.isArray(value) ? value : [];
}

export function textsOf(value: Found): string[] {
  return itemsOf(value).flatMap((item) => textOf(item) ?? []);
}

export function keysOf(value: Found): string[] {
  return isObject(value) ? Object.keys(value).filter((key) => !isUnknown(key)) : [];
}

/** The records of a list, each with its path for a message. */
export function recordsAt(value: Found, path: string, where = path): { where: string; value: JsonObject }[] {
  return itemsOf(at(value, path)).flatMap((item, index) =>
    isObject(item) ? [{ where: `${where}[${index}]`, value: item }] : [],
  );
}

export function documentsOf(config: Config, ...kinds: string[]): JsonObject[] {
  return config.filter(({ kind }) => kinds.includes(kind as string));
}

export function hasRepeat(values: readonly Found[]): boolean {
  const known = values.filter((value) => !isUnknown(value));
  return new Set(known).size < known.length;
}
