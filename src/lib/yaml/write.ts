import { hasChildren, isObject, type Json } from '../json.js';
import { isBare, spellingOf } from './dialects.js';
import { readPlain } from './scalars.js';

// What go-yaml refuses or takes for a line break, beyond what JSON escapes.
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

export function isPrintable(text: string): boolean {
  return !/[^\t\n -\uffff]/.test(text) && text.search(UNPRINTABLE) < 0;
}

export function quoted(text: string): string {
  return JSON.stringify(text).replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Whether every YAML reader on the way, in block or flow style, takes `text` unquoted for this same string. */
export function isPlainSafe(text: string): boolean {
  return /^[A-Za-z0-9][\w./-]*$/.test(text) && readPlain(text) === text && !/^[\d_.-]+$/.test(text);
}

/** One line that is both JSON and YAML. */
export function flowText(value: Json): string {
  if (typeof value === 'string') return isBare(value) ? spellingOf(value) : quoted(value);
  if (Array.isArray(value)) return `[${value.map(flowText).join(', ')}]`;
  if (isObject(value)) return `{${Object.entries(value).map(flowEntry).join(', ')}}`;
  return typeof value === 'number' && !Number.isFinite(value)
    ? String(value).replace('NaN', '.nan').replace('Infinity', '.inf')
    : String(value);
}

export function flowEntry([key, value]: [string, Json]): string {
  return `${quoted(key)}: ${flowText(value)}`;
}

function inline(value: Json): string {
  return typeof value === 'string' && isPlainSafe(value) ? value : flowText(value);
}

const indented = (line: string): string => line && `  ${line}`;

/** The lines of a value in block style, with no indentation of their own. */
export function blockLines(value: Json): string[] {
  const fitsLiteral = typeof value === 'string' && /^\S/.test(value) && /\S\n$/.test(value) && isPrintable(value);
  if (fitsLiteral) return ['|', ...value.slice(0, -1).split('\n')];
  if (!hasChildren(value)) return [inline(value)];
  const under = (lead: string, [first, ...rest]: string[]): string[] => [`${lead} ${first}`, ...rest.map(indented)];
  if (Array.isArray(value)) return value.flatMap((item) => under('-', blockLines(item)));
  return Object.entries(value as object).flatMap(([key, item]: [string, Json]) =>
    hasChildren(item)
      ? [`${inline(key)}:`, ...blockLines(item).map(indented)]
      : under(`${inline(key)}:`, blockLines(item)),
  );
}
