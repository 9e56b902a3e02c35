import { isObject, type Json, type Path } from '../json.js';
import { describeOrigin, GENERATED, placeholder, replacePlaceholders } from '../placeholder.js';
import { classify, placeOfChild } from './classify.js';
import { holdsCredentials } from './places.js';
import { credentialsInText, looksRandom } from './texts.js';

export const REDACTED = '(redacted)';

/** A scalar, or the text of an empty list or mapping. One that may be secret is "(redacted)". */
export type ShownValue = string | number | boolean | null;

export interface RedactionOptions {
  /** The user asked to see secrets, at their own terminal. */
  showSecrets?: boolean;
}

function withOriginsNamed(text: string): string {
  return replacePlaceholders(
    text,
    (origin) => `<${placeholder(origin) === GENERATED ? origin : describeOrigin(origin)}>`,
  );
}

/** A scalar, or an empty list or mapping, as a message may show it. */
export function shown(path: Path, value: Json, { showSecrets }: RedactionOptions = {}): ShownValue {
  if (value === null || typeof value === 'boolean') return value;
  if (typeof value === 'object') return Array.isArray(value) ? '[]' : '{}';
  const text = String(value);
  if (!showSecrets && classify(path, text).secrecy !== 'plain') return REDACTED;
  return typeof value === 'number' ? value : withOriginsNamed(text);
}

/** A typo can turn a secret into a key: `{password:abc}` has no space, and `{password: ab,c1}` no quotes. */
function shownKey(parent: Path, key: string): string {
  const [, name, separator, rest = ''] = /^([\w.-]+)([:=]| +)(.+)$/s.exec(key) ?? [];
  if (name !== undefined && classify([...parent, name], rest).secrecy !== 'plain') return name + separator + REDACTED;
  const isStray = holdsCredentials(String(parent.at(-1))) && !/^[$a-z]+$/i.test(replacePlaceholders(key, () => 'a'));
  return isStray || looksRandom(key) || credentialsInText(key).length > 0 ? REDACTED : key;
}

/** A path as a message may show it. */
export function shownPath(path: Path, { showSecrets }: RedactionOptions = {}): Path {
  return path.map((step, depth) =>
    typeof step === 'string' && !showSecrets ? shownKey(path.slice(0, depth), step) : step,
  );
}

/** A copy in which each key and each leaf is as a message may show it. */
export function redacted(value: Json, showing: RedactionOptions = {}, place: Path = []): Json {
  const child = (item: Json, step: string | number): Json => redacted(item, showing, placeOfChild(value, place, step));
  if (Array.isArray(value)) return value.map(child);
  if (!isObject(value)) return shown(place, value, showing);
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      withOriginsNamed(showing.showSecrets ? key : shownKey(place, key)),
      child(item, key),
    ]),
  );
}
