import type { Json } from '../json.js';

// Kubernetes reads YAML with go-yaml v2, whose rules are neither those of YAML 1.1 nor those of 1.2.
const WORDS = new Map<string, Json>();
for (const [value, spellings] of [
  [true, 'y Y yes Yes YES true True TRUE on On ON'],
  [false, 'n N no No NO false False FALSE off Off OFF'],
  [null, ' ~ null Null NULL'],
  [NaN, '.nan .NaN .NAN'],
  [Infinity, '.inf .Inf .INF +.inf +.Inf +.INF'],
  [-Infinity, '-.inf -.Inf -.INF'],
] as const) {
  for (const spelling of spellings.split(' ')) WORDS.set(spelling, value);
}

const INTEGER = /^([-+]?)(0x[0-9a-f]+|0o[0-7]+|0b[01]+|0[0-7]*|[1-9]\d*)$/i;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;
const BARE_FRACTION = /^\.\d+(?:_\d+)*(?:e[-+]?\d+(?:_\d+)*)?$/i;

function readNumber(text: string): number | bigint | undefined {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  if (text.startsWith('.') && !BARE_FRACTION.test(text)) return undefined;
  const digits = text.replaceAll('_', '').replace(/^0b([-+])/, '$10b');
  const [, sign, magnitude] = INTEGER.exec(digits) ?? [];
  if (magnitude !== undefined) {
    const integer = BigInt(magnitude.replace(/^0(?=\d)/, '0o')) * (sign === '-' ? -1n : 1n);
    if (Number.isSafeInteger(Number(integer))) return Number(integer);
    const fits64Bits = integer >= -(2n ** 63n) && integer < 2n ** (sign ? 63n : 64n);
    if (fits64Bits || !magnitude.startsWith('0')) return integer;
  }
  const float = FLOAT.test(digits) ? Number(digits) : NaN;
  return Number.isFinite(float) ? float : undefined;
}

/** The value of a scalar with neither quotes nor a tag: `yes` is true, `0644` is 420, and `1.2.3` is a string. */
export function readPlain(text: string): Json {
  const word = text.length <= 5 ? WORDS.get(text) : undefined;
  if (word !== undefined) return word;
  return (/^[-+.\d]/.test(text) ? readNumber(text) : undefined) ?? text;
}

/** Returns undefined when the text does not fit its tag. */
export function readTagged(text: string, tag: string): Json | undefined {
  const value = readPlain(text);
  switch (tag.replace('tag:yaml.org,2002:', '!!')) {
    case '!!null':
      return value === null ? value : undefined;
    case '!!bool':
      return typeof value === 'boolean' ? value : undefined;
    case '!!int':
      return typeof value === 'bigint' || Number.isInteger(value) ? value : undefined;
    case '!!float':
      return typeof value === 'bigint' || typeof value === 'number' ? value : undefined;
    case '!!binary':
      return Buffer.from(text, 'base64').toString();
    default:
      return text;
  }
}
