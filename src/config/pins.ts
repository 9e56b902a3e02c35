import { getIn, isObject, listAt, stringAt, type Json } from '../lib/json.js';

/** Written by `adopt`: while a template has this digest, it keeps its present name. */
export interface Pin {
  kind: string;
  namespace: string;
  name: string;
  /** `v1:` and 64 hex digits. */
  digest: string;
  /**
   * How many newlines end each string of the live spec; one where it does not say. `job` is for a block that ends
   * the document of the template's Job.
   */
  newlines?: { data?: number; strategicPatches?: number[]; job?: number };
}

const KEYS = ['kind', 'namespace', 'name', 'digest', 'newlines'];

function faultOf(pin: Json): string | undefined {
  if (!isObject(pin)) return 'is not a mapping';
  const unknown = Object.keys(pin).find((key) => !KEYS.includes(key));
  if (unknown !== undefined) return `has the unknown key "${unknown}"`;
  const missing = KEYS.slice(0, 3).find((key) => !stringAt(pin, key));
  if (missing !== undefined) return `needs a ${missing}`;
  if (!/^v1:[0-9a-f]{64}$/.test(stringAt(pin, 'digest') ?? '')) return 'needs a digest of "v1:" and 64 hex digits';
  const { newlines = {} } = pin;
  const isCount = (count: Json): boolean =>
    typeof count === 'number' && Number.isInteger(count) && count >= 0 && count <= 1000;
  const fits =
    isObject(newlines) &&
    Object.entries(newlines).every(([key, value]) =>
      key === 'data' || key === 'job'
        ? isCount(value)
        : key === 'strategicPatches' && Array.isArray(value) && value.every(isCount),
    );
  return fits ? undefined : 'has newlines that are not counts for data, strategicPatches and job';
}

export function readPins(value: unknown, reject: (reason: string) => never): Pin[] {
  if (!Array.isArray(value)) reject('must be a list, as talos-hash adopt writes it');
  listAt(value as Json).forEach((pin, index) => {
    const fault = faultOf(pin);
    if (fault) reject(`entry ${index + 1} ${fault}`);
  });
  return value as Pin[];
}

/** `path` is `data`, or `strategicPatches` and an index. */
export function pinnedNewlines({ newlines }: Pin, ...path: (string | number)[]): number {
  return Number(getIn(newlines, ...path) ?? 1);
}
