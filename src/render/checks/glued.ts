import { countNewlines } from '../../lib/text.js';
import { CORE_GROUP } from '../../lib/kube/groups.js';
import { inputFinding, type Finding } from '../../lib/findings/finding.js';
import { sourceComment } from '../../lib/kube/stream.js';
import type { Options } from '../../config/options.js';
import { splitDocuments } from '../../lib/yaml/split.js';

/** A `---` at the end of a line, and then, past a few comments, a key in the first column. */
const GLUED = /---(?<=[^\n]---)[ \t]*(?=\r?\n(?:[ \t]*(?:#.*)?\r?\n){0,20}[a-zA-Z]+:)/;
const IDENTIFYING_KEYS = ['apiVersion', 'kind', 'metadata', 'spec'];

/** Where a document's first two objects meet, if it has two. */
function gluedMarkerIn(text: string): number | undefined {
  const [first, second] = text.matchAll(/^\uFEFF?kind:/gm);
  const offset = first && second ? text.slice(first.index, second.index + second[0].length).search(GLUED) : -1;
  return first && offset >= 0 ? first.index + offset : undefined;
}

/**
 * Finds two objects that are one document, since a `{{-` ate the newline before their `---`. Kubernetes keeps the later
 * keys, so the first object is lost. This searches the text, since such a document may not parse.
 */
export function gluedDocuments(stream: string, { ignore }: Options): Finding[] {
  if (ignore.includes('glued-documents') || !GLUED.test(stream)) return [];
  let [line, counted] = [1, 0];
  return splitDocuments(stream).flatMap(({ start, text }) => {
    const marker = gluedMarkerIn(text);
    if (marker === undefined) return [];
    line += countNewlines(stream.slice(counted, start + marker));
    counted = start + marker;
    const halves = [text.slice(0, marker), text.slice(marker)];
    const repeated = IDENTIFYING_KEYS.filter((key) => halves.every((half) => `\n${half}`.includes(`\n${key}:`)));
    const message = `line ${line} ends in "---", so two objects are one document with ${repeated.join(', ')} twice, and the first is lost`;
    const source = sourceComment(text) ?? null;
    // Losing some other object does not concern the pools.
    const severity = text.includes(CORE_GROUP) ? 'error' : 'warning';
    return [inputFinding('glued-documents', message, { line, source, severity })];
  });
}
