import { CATALOGUE, CODES, isCode } from '../lib/findings/catalogue.js';
import { UsageError } from '../lib/errors.js';
import { isObject } from '../lib/json.js';
import { readPins, type Pin } from './pins.js';
import { didYouMean, matchesGlob } from '../lib/text.js';

export interface Options {
  /** Kinds to rename, in `*.cluster.x-k8s.io` groups; `*` is a wildcard. */
  kinds: readonly string[];
  /** The release namespace, which Helm does not pass on. */
  namespace: string | undefined;
  /** Templates that another release owns; `*` is a wildcard. */
  external: readonly string[];
  hashLength: number;
  /** Annotate templates so that Helm keeps the outgoing one. */
  keep: boolean;
  /** Annotate templates so that Argo CD keeps the outgoing one. */
  argocd: boolean;
  /** Warnings fail too. */
  strict: boolean;
  ignore: readonly string[];
  /** The version of the Talos bootstrap provider, where it is older than a `talosVersion` or that is unset. */
  providerVersion: string | undefined;
  pins: readonly Pin[];
}

export const HASH_LENGTH = { min: 6, max: 32 } as const;

export const DEFAULT_OPTIONS: Options = {
  kinds: ['TalosConfigTemplate'],
  namespace: undefined,
  external: [],
  hashLength: HASH_LENGTH.min,
  keep: true,
  argocd: false,
  strict: false,
  ignore: [],
  providerVersion: undefined,
  pins: [],
};

/** What `ignore` takes. */
export const ignorableCodes = (ruleIds: readonly string[]): string[] => [
  ...CODES.filter((code) => !CATALOGUE[code].binding),
  ...ruleIds,
];

type Reject = (reason: string) => never;

function readList(value: unknown, reject: Reject): string[] {
  const items: unknown[] = Array.isArray(value) ? value : [value];
  return items
    .flatMap((item) => (typeof item === 'string' ? item.split(',') : reject('must be a string or a list of strings')))
    .map((item) => item.trim())
    .filter(Boolean);
}

function readSwitch(value: unknown, reject: Reject): boolean {
  if (value === true || value === 'true') return true;
  return value === false || value === 'false' ? false : reject('must be true or false');
}

const readers: {
  [Key in keyof Options]: (value: unknown, reject: Reject, ruleIds: readonly string[]) => Options[Key];
} = {
  kinds(value, reject) {
    const kinds = readList(value, reject);
    if (kinds.length === 0) reject('must name at least one kind');
    // A kind in the wrong case would match nothing, and every rename would be missed in silence.
    const wrong = kinds.find((kind) => !/^[A-Z*][A-Za-z0-9*]*$/.test(kind));
    return wrong ? reject(`takes kinds such as TalosConfigTemplate or *MachineTemplate, not "${wrong}"`) : kinds;
  },
  namespace: (value, reject) =>
    typeof value === 'string' && /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/.test(value)
      ? value
      : reject('must be the name of a namespace'),
  external: readList,
  hashLength(value, reject) {
    const length = typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value;
    const { min, max } = HASH_LENGTH;
    const fits = typeof length === 'number' && Number.isInteger(length) && length >= min && length <= max;
    return fits ? length : reject(`must be a whole number from ${min} to ${max}`);
  },
  providerVersion: (value, reject) =>
    typeof value === 'string' && /^v?0\.\d+\.\d+(-[\w.]+)?$/.test(value)
      ? value
      : reject('must be a version of the bootstrap provider, such as v0.6.10'),
  pins: readPins,
  keep: readSwitch,
  argocd: readSwitch,
  strict: readSwitch,
  ignore: (value, reject, ruleIds) =>
    readList(value, reject).map((code) => {
      if (ruleIds.includes(code)) return code;
      if (!isCode(code))
        return reject(`has the unknown code "${code}"; ${didYouMean(code, [...CODES, ...ruleIds])}`.trim());
      return CATALOGUE[code].binding ? reject(`cannot drop ${code}, since no right output exists then`) : code;
    }),
};

/** Validates the options given in a file, as flags or to the library. `label` says how the user spelled a key. */
export function readOptionsWith(
  ruleIds: readonly string[],
  given: unknown,
  label: (key: string) => string,
): Partial<Options> {
  if (!isObject(given)) throw new UsageError('options must be a mapping of keys to values');
  const options: Record<string, unknown> = {};
  for (const [key, value] of Object.entries<unknown>(given)) {
    const reject: Reject = (reason) => {
      throw new UsageError(`${label(key)} ${reason}`);
    };
    if (!Object.hasOwn(readers, key)) reject(`is not an option; ${didYouMean(key, Object.keys(readers))}`.trim());
    if (value !== undefined && value !== null) options[key] = readers[key as keyof Options](value, reject, ruleIds);
  }
  return options;
}

export function isRenamedKind(kind: string, { kinds }: Options): boolean {
  return kinds.some((pattern) => matchesGlob(pattern, kind));
}

export function isExternal(name: string, { external }: Options): boolean {
  return external.some((pattern) => matchesGlob(pattern, name));
}
