import { countNewlines } from '../../base/text.js';
import { CORE_GROUP } from '../../capi/kinds.js';
import { inputFinding, type Finding } from '../../findings/finding.js';
import type { Options } from '../../options/options.js';
import { splitDocuments } from '../../yaml/split.js';

/** A `---` at the end of a line, and then a key in the first column. */
const GLUED = /(?<=[^\n])---[ \t]*(?=\r?\n(?:[ \t]*(?:#.*)?\r?\n)*[a-zA-Z]+:)/g;
const IDENTIFYING_KEYS = ['apiVersion', 'kind', 'metadata', 'spec'];

function repeatedKeys(before: string, after: string): string[] {
  return IDENTIFYING_KEYS.filter((key) => [before, after].every((half) => `\n${half}`.includes(`\n${key}:`)));
}

/** Two objects that a `{{-` has made one, of which the later keys win. This reads the text, since it may not parse. */
export function gluedDocuments(stream: string, { ignore }: Options): Finding[] {
  if (ignore.includes('glued-documents') || stream.search(GLUED) < 0) return [];
  return splitDocuments(stream).flatMap(({ start, text }) => {
    for (const { index } of text.matchAll(GLUED)) {
      const repeated = repeatedKeys(text.slice(0, index), text.slice(index));
      if (!repeated.includes('kind')) continue;
      const line = countNewlines(stream, start + index) + 1;
      const message = `line ${line} ends in "---", so two objects are one document with ${repeated.join(', ')} twice, and the first is lost`;
      const source = /^# Source: (.*\S)/m.exec(text)?.[1] ?? null;
      // Losing some other object does not concern the pools.
      return [
        inputFinding('glued-documents', message, {
          line,
          source,
          severity: text.includes(CORE_GROUP) ? 'error' : 'warning',
        }),
      ];
    }
    return [];
  });
}
