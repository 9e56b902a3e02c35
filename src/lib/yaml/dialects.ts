import { isObject, type Json, mapEntries, mapItems } from '../json.js';
import { tokensToPlaceholders } from '../tokens.js';
import { readPlain } from './scalars.js';

/**
 * How one program reads YAML, where programs disagree: `a: on` is `true` for Kubernetes, and the text "on" for Talos.
 */
export interface Dialect {
  /** The value of a scalar that has neither quotes nor a tag. */
  plain(text: string): Json;
  /** The value of a string, or of a key as it is spelled. */
  string(text: string): string;
  /** A key stays as it is spelled, may not repeat, and wins over one that `<<` merges in, even a later one. */
  strictKeys: boolean;
  /** Whether a block scalar gets its last newline even when the text ends without one. */
  closesLastBlock: boolean;
  /** Called with each list or mapping that came through an alias. */
  noteAliased?(value: object): void;
}

/** go-yaml v2, as Helm and the API server use it. Names depend on this reading, so it never changes. */
export const KUBERNETES: Dialect = {
  plain: readPlain,
  string: (text) => text,
  strictKeys: false,
  closesLastBlock: true,
};

// A "bare" scalar is an unquoted number or boolean, whose type Talos takes from its field: `1.10` is the text "1.10" in
// a string field, and 1.1 in a number field. Until the field is known, it is kept as this prefix and its spelling. The
// prefix is half of a surrogate pair, which no valid text holds.
const BARE_PREFIX = '\uDC00';

const aliased = new WeakSet<object>();

/** go-yaml v3, as Talos uses it: `on` and `off` are strings, and numbers and booleans stay bare. */
export const TALOS: Dialect = {
  plain(text) {
    const value = readPlain(text);
    if (value === null) return null;
    const isWord = typeof value === 'string' || (typeof value === 'boolean' && !/^(true|false)$/i.test(text));
    return isWord ? tokensToPlaceholders(text) : BARE_PREFIX + text;
  },
  string: tokensToPlaceholders,
  strictKeys: true,
  closesLastBlock: false,
  noteAliased: (value) => void aliased.add(value),
};

export type Scalar = boolean | number | bigint | string;

export function isBare(value: Json | undefined): boolean {
  return typeof value === 'string' && value.startsWith(BARE_PREFIX) && /^.[\w.+-]+$/.test(value);
}

/** What a scalar is in a field that holds text. */
export function spellingOf(value: Scalar): string {
  return isBare(value) ? String(value).slice(1) : String(value);
}

function mapBare(value: Json, read: (spelling: string) => Json): Json {
  if (typeof value === 'string') return isBare(value) ? read(value.slice(1)) : value;
  if (Array.isArray(value)) return mapItems(value, (item) => mapBare(item, read));
  return isObject(value) ? mapEntries(value, (item) => mapBare(item, read)) : value;
}

/** What a value is where no field gives it a type. Returns `value` itself when it holds no bare scalar. */
export function untyped(value: Json): Json {
  return mapBare(value, readPlain);
}

/** As `untyped`, but a number that would print otherwise stays text, so that `1.10` and `1.1` differ. */
export function asSpelled(value: Json): Json {
  return mapBare(value, (spelling) => {
    const typed = readPlain(spelling);
    return typeof typed === 'number' && String(typed) !== spelling ? spelling : typed;
  });
}

/** Whether a list or mapping came through an alias. Talos does not look for unknown keys in those. */
export function isAliased(value: Json): boolean {
  return typeof value === 'object' && value !== null && aliased.has(value);
}
