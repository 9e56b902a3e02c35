import { isUtf8 } from 'node:buffer';
import { InputError } from '../errors.js';
import { LIMITS, MEBIBYTE } from '../limits.js';

/** The input as text, and a function that turns text back into bytes of the input's encoding. */
export interface Decoded {
  /** With its byte order mark, if it had one. */
  text: string;
  encode(text: string): Buffer;
}

function refuseNul(text: string, encode: Decoded['encode']): Decoded {
  if (text.includes('\0')) throw new InputError('invalid-yaml', 'the input holds a NUL byte, so it is not YAML text');
  return { text, encode };
}

/** Reads UTF-8, or the UTF-16 that a PowerShell redirect writes. */
export function decode(input: string | Uint8Array): Decoded {
  if (input.length > LIMITS.inputBytes) {
    throw new InputError('limit-exceeded', `the input is larger than ${LIMITS.inputBytes / MEBIBYTE} MiB`);
  }
  const toUtf8 = (text: string): Buffer => Buffer.from(text);
  if (typeof input === 'string') return refuseNul(input, toUtf8);

  const bytes = Buffer.from(input.buffer, input.byteOffset, input.length);
  const mark = bytes.length >= 2 ? bytes.readUInt16BE() : 0;
  if (mark !== 0xfffe && mark !== 0xfeff) {
    if (!isUtf8(bytes)) throw new InputError('invalid-yaml', 'the input is not valid UTF-8');
    return refuseNul(bytes.toString(), toUtf8);
  }
  if (bytes.length % 2 === 1) throw new InputError('invalid-yaml', 'the input is UTF-16 that was cut short');
  const order = (units: Buffer): Buffer => (mark === 0xfeff ? Buffer.from(units).swap16() : units);
  return refuseNul(order(bytes).toString('utf16le'), (text) => order(Buffer.from(text, 'utf16le')));
}
