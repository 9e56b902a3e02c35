import { visit } from 'yaml';
import { InputError } from '../errors.js';
import { YamlDocument } from './document.js';
import { readPlain } from './scalars.js';
import { applySplices, type Splice } from './splice.js';
import { splitDocuments } from './split.js';
import { quoted } from './write.js';

const TIMESTAMP = /^(\d{4})-(\d\d?)-(\d\d?)(?:([Tt ])(\d\d?):(\d\d?):(\d\d?)(\.\d+)?(Z|[-+]\d\d:\d\d)?)?$/;

/** The timestamp as Go prints it: `2024-1-2` gives `2024-01-02T00:00:00Z`. Undefined for any other text. */
function timestampIn(text: string): string | undefined {
  const [, year, month, day, separator, hour, minute, second, fraction = '', zone] = TIMESTAMP.exec(text) ?? [];
  if (year === undefined || (zone !== undefined) !== (separator === 'T' || separator === 't')) return undefined;
  const two = (...parts: (string | undefined)[]): string[] => parts.map((part = '0') => part.padStart(2, '0'));
  const local = `${[year, ...two(month, day)].join('-')}T${two(hour, minute, second).join(':')}`;
  const exists = new Date(`${local}Z`).toJSON()?.startsWith(local);
  return exists
    ? local + fraction.slice(0, 10).replace(/\.?0*$/, '') + (zone ?? 'Z').replace(/[-+]00:00/, 'Z')
    : undefined;
}

/** go-yaml prints a blank line too many before each indented line of a folded block, every time that it prints one. */
export function refolded(value: string): string {
  return value.replace(/^([^ \t\n].*\n+)(?=[ \t])/gm, '$1\n');
}

function quotingSplices(text: string): Splice[] {
  const splices: Splice[] = [];
  visit(new YamlDocument(text).root, {
    Scalar(_, { type, tag, source = '', range }) {
      if (tag || !range) return;
      if (type === 'BLOCK_FOLDED')
        splices.push({ start: range[0], end: range[1], text: `${quoted(refolded(source))}\n` });
      if (type !== 'PLAIN') return;
      const isOldBoolean = typeof readPlain(source) === 'boolean' && !/^(true|false)$/i.test(source);
      const value = isOldBoolean ? source : timestampIn(source);
      if (value !== undefined) splices.push({ start: range[0], end: range[1], text: quoted(value) });
    },
  });
  return splices;
}

/**
 * Quotes each scalar that kustomize reads otherwise than Kubernetes, with the value it has there: `yes` becomes
 * `"yes"`.
 */
export function asKustomizeReads(stream: string): string {
  const reread = ({ text }: { text: string }): string => {
    try {
      return applySplices(text, quotingSplices(text));
    } catch (error) {
      if (error instanceof InputError) return text;
      throw error;
    }
  };
  return splitDocuments(stream).map(reread).join('');
}
