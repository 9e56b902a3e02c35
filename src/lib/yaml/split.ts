import { budget, LIMITS } from '../limits.js';

export interface DocumentText {
  /** Its offset in the stream. */
  start: number;
  text: string;
}

/** A line that starts with `---` or `...`. For `...`, the group is the whole line. A lone CR ends a line too. */
const MARKER = /[\r\n]\uFEFF?(?:---(?![^ \t\r\n])|(?=(\.\.\.(?:[ \t][^\r\n]*)?(?:\r\n?|\n|$))))/g;

/** Directives belong to the document whose `---` follows them. */
function beforeDirectives(text: string, marker: number, documentStart: number): number {
  let cut = marker;
  for (let line = marker - 1; line >= documentStart; line--) {
    if (line > documentStart && text[line - 1] !== '\n' && text[line - 1] !== '\r') continue;
    const first = text[text[line] === '\uFEFF' ? line + 1 : line];
    if (first === '%') cut = line;
    else if (first !== '#' && first !== '\r' && first !== '\n') break;
  }
  return cut;
}

/** Cuts at `---` and `...`, which no scalar may hold at the start of a line. The pieces add up to the text. */
export function splitDocuments(text: string): DocumentText[] {
  const documents: DocumentText[] = [];
  const count = budget(LIMITS.documents, `there are more than ${LIMITS.documents} documents`);
  let start = 0;
  const cutAt = (end: number): void => {
    if (end <= start) return;
    count(1);
    documents.push({ start, text: text.slice(start, end) });
    start = end;
  };
  for (const { 0: matched, 1: ending, index } of text.matchAll(MARKER))
    cutAt(ending ? index + matched.length + ending.length : beforeDirectives(text, index + 1, start));
  cutAt(text.length);
  return documents;
}
