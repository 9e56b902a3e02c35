import { getIn, isObject, stringAt, type Json, type Path } from '../json.js';
import { replacePlaceholders } from '../placeholder.js';
import { fromPointer } from '../pointer.js';
import { keysAlong, secrecyOfPlace, ENV_FIELD, type Secrecy } from './places.js';
import { credentialsInText, isOpaqueText } from './texts.js';

/** How secret a value is. `https://me:pw123@host` is a `credential`, and its one part is `pw123`. */
export interface Classified {
  secrecy: Secrecy;
  /** The credentials, or the opaque text, without what stands around them. Empty for a plain value. */
  parts: string[];
}

const PLAIN: Classified = { secrecy: 'plain', parts: [] };
/** `$(NAME)` and `${NAME}` are filled in later, by the kubelet or by Flux. */
const VARIABLE_ONLY = /^\$(\(\w+\)|\{\w+\})$/;
const DIGEST_FIELD = /(image|schematic(id)?|checksum|digest)$/i;

/**
 * Decides, for every output, whether a value may be secret. `path` is the value's place, as `placeOfChild` gives it.
 */
export function classify(path: Path, written: string): Classified {
  // A placeholder names where a value is kept, and is no secret itself.
  const text = replacePlaceholders(written, () => '');
  if (text.trim() === '' || VARIABLE_ONLY.test(text) || /^(true|false)$/.test(text)) return PLAIN;
  const key = keysAlong(path).at(-1) ?? '';
  const [, variable, value] = (ENV_FIELD.test(key) && /^([\w.-]+)=(.*)$/s.exec(written)) || [];
  if (variable !== undefined) return classify([key, variable], value ?? '');

  const byPlace = secrecyOfPlace(path, text);
  const inText = credentialsInText(replacePlaceholders(written, () => '$'));
  if (inText.length > 0 && (byPlace !== 'credential' || /^(bearer|basic) /i.test(text)))
    return { secrecy: 'credential', parts: inText };
  if (byPlace === 'credential') return { secrecy: text === written ? byPlace : 'opaque', parts: [text] };
  const isOpaque =
    byPlace === 'opaque' || (isOpaqueText(text) && !(DIGEST_FIELD.test(key) && /^[\w./:@-]+$/.test(text)));
  return isOpaque ? { secrecy: 'opaque', parts: [text] } : PLAIN;
}

/**
 * The path by which to classify a child of `parent`. That is its own path, unless a sibling says what it is: the value
 * in `{name: TOKEN, value: abc}` or `[--token, abc]` is classified as if it were written `token: abc`.
 */
export function placeOfChild(parent: Json, place: Path, step: string | number): Path {
  if (Array.isArray(parent)) {
    const flag = /^--([\w.-]+)$/.exec(stringAt(parent, Number(step) - 1) ?? '')?.[1];
    const isValue = flag !== undefined && !stringAt(parent, step)?.startsWith('-');
    return [...place, isValue ? flag : step];
  }
  if (isObject(parent) && step === 'value') {
    const [pointer, name] = [stringAt(parent, 'path'), stringAt(parent, 'name')];
    if (pointer !== undefined && 'op' in parent) return fromPointer(pointer);
    if (name !== undefined) return [name];
  }
  const isSecretData = getIn(parent, 'kind') === 'Secret' && step === 'data';
  return [...place, isSecretData ? 'stringData' : step];
}
