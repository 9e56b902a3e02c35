// A place is the keys that lead to a value. It is plain only if every one of those keys is known.
import { lazy } from '../collections.js';
import { getIn, isObject, stringAt, type Json, type Path } from '../json.js';
import { fromPointer } from '../pointer.js';
import { isCredentialPlace, keysAlong } from './credentials.js';
import { name, type Form } from './forms.js';
import { ARGUMENT_LISTS, FIELDS, FIELDS_BY_WORD, MAPS, NAMED_SECTIONS, OPAQUE_KEYS, SECTIONS } from './known-keys.js';

const normal = (key: string): string => key.toLowerCase().replace(/[-_.]/g, '');

/** Looks a key up, alone or under its parent. */
function table<Value>(
  rows: readonly (readonly [Value, string])[],
): (key: string, parent?: string) => Value | undefined {
  const entries = lazy(
    () =>
      new Map(
        rows.flatMap(([value, keys]) =>
          normal(keys)
            .split(/\s+/)
            .map((key) => [key, value] as const),
        ),
      ),
  );
  return (key, parent = '') => entries().get(normal(`${parent}/${key}`)) ?? entries().get(normal(key));
}

const listedField = table(FIELDS);
const listedSection = table([[true, SECTIONS]]);
const namedSection = table([[true, NAMED_SECTIONS]]);
const opaqueKey = table([[true, OPAQUE_KEYS]]);
const argumentList = table([[true, ARGUMENT_LISTS]]);
const mapAt = table(MAPS.map(([form, keys, knownEntries]) => [{ form, knownEntries }, keys] as const));

const REFERENCE = /(^r|\.r|R)ef$/;

function fieldAt(key: string, parent?: string): Form | undefined {
  const words = key.replace(/(?<=[a-z\d])(?=[A-Z])|[-_.]/g, ' ').toLowerCase();
  // A changed reference is given by the name that it holds.
  const byWord = REFERENCE.test(key) ? name : FIELDS_BY_WORD.find(([, pattern]) => pattern.test(words))?.[0];
  return listedField(key, parent) ?? byWord;
}

/** A Talos document stands in a path as its kind and name, such as `LinkConfig/eth0`. */
export const DOCUMENT_KEY = /^([A-Z]\w+Config)(?:\/(.*))?$/s;

function isSection(key: string, parent: string | undefined, child: string): boolean {
  // Under `data` may be a machine config, or anything at all.
  if (key === 'data') return /^(machine|cluster|version)$/.test(child) || DOCUMENT_KEY.test(child);
  return listedSection(key, parent) ?? (REFERENCE.test(key) || DOCUMENT_KEY.test(key));
}

/** The form that a value must have to be printed. Undefined for a place that is not known to be harmless. */
export function formAt(place: Path): Form | undefined {
  const keys = keysAlong(place);
  for (let depth = 0; depth < keys.length; depth++) {
    const [parent, key = '', child] = [keys[depth - 1], keys[depth], keys[depth + 1]];
    if (child === undefined) return fieldAt(key, parent);
    const map = mapAt(key);
    if (map) {
      const isKnown = depth + 2 === keys.length && (map.knownEntries?.test(child) ?? true);
      return isKnown && !isCredentialPlace(place) ? map.form : undefined;
    }
    if (namedSection(key, parent)) depth++;
    else if (!isSection(key, parent, child)) return undefined;
  }
  return undefined;
}

/** Whether the user chooses the keys under this path, as of labels or registries. */
export function hasOwnKeys(path: Path): boolean {
  const [key, parent] = [String(path.at(-1)), String(path.at(-2))];
  return mapAt(key) !== undefined || namedSection(key, parent) === true;
}

export function isKnownKey(key: string): boolean {
  return (
    (fieldAt(key) ?? listedSection(key) ?? mapAt(key) ?? namedSection(key) ?? opaqueKey(key)) !== undefined ||
    isCredentialPlace([key])
  );
}

/** Whether the value at `place` is an item such as `--max-pods=200` or `LOG_LEVEL=debug`. */
export function isArgument(place: Path): boolean {
  return keysAlong(place.slice(-1)).length === 0 && argumentList(String(place.at(-2))) === true;
}

/**
 * The place of a child of `parent`. That is its own path, unless a sibling says what it is: the value in
 * `{name: TOKEN, value: abc}` or `[--token, abc]` is judged as if it were written `token: abc`.
 */
export function placeOfChild(parent: Json, place: Path, step: string | number): Path {
  if (Array.isArray(parent)) {
    const flag = /^--([\w.-]+)$/.exec(stringAt(parent, Number(step) - 1) ?? '')?.[1];
    const isValue = flag !== undefined && !stringAt(parent, step)?.startsWith('-');
    return [...place, isValue ? flag : step];
  }
  if (isObject(parent) && step === 'value') {
    const [pointer, variable] = [stringAt(parent, 'path'), stringAt(parent, 'name')];
    if (pointer !== undefined && 'op' in parent) return [...place, ...fromPointer(pointer)];
    if (variable !== undefined) return [...place, variable];
  }
  const isSecretData = getIn(parent, 'kind') === 'Secret' && step === 'data';
  return [...place, isSecretData ? 'stringData' : step];
}
