import { Stream } from '../lib/kube/stream.js';
import type { Input } from './render.js';
import { decode } from '../lib/yaml/encoding.js';

/** A Helm that failed leaves an empty pipe, or an error message, and a check must not take that for a clean render. */
export function holdsNoObject(input: Input): boolean {
  const { text } = decode(input);
  // A top-level kind settles it with no parsing, unless it is that of a List, which may be empty.
  if (/^kind: +(?!\w*List\b)\w/m.test(text)) return false;
  return !Stream.of(text)
    .mentioning(['kind'])
    .some(({ kind, name }) => kind !== '' && name !== undefined);
}
