import { Stream } from '../lib/kube/stream.js';
import type { Input } from './render.js';
import { decode } from '../lib/yaml/encoding.js';

/** A Helm that failed leaves an empty pipe, or an error message, and a gate must not take that for a clean render. */
export function holdsNoObject(input: Input): boolean {
  const { text } = decode(input);
  // This spares a stream as Helm prints it a second reading. A list may be empty.
  if (/^kind: +(?!\w*List\b)\w/m.test(text)) return false;
  return !Stream.of(text)
    .mentioning(['kind'])
    .some(({ kind, name }) => kind !== '' && name !== undefined);
}
