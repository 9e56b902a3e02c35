import { distance } from 'fastest-levenshtein';

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** Whether `text` fits a pattern in which `*` stands for anything. */
export function matchesGlob(pattern: string, text: string): boolean {
  return pattern.includes('*') ? holdsInOrder(pattern.split('*'), text) : pattern === text;
}

/** Whether `text` is these two or more pieces, with anything between them. */
export function holdsInOrder([first = '', ...pieces]: readonly string[], text: string): boolean {
  const last = pieces.pop() ?? '';
  if (!text.startsWith(first)) return false;
  let offset = first.length;
  for (const piece of pieces) {
    const found = text.indexOf(piece, offset);
    if (found < 0) return false;
    offset = found + piece.length;
  }
  return text.length - last.length >= offset && text.endsWith(last);
}

export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  let best: { candidate: string; edits: number } | undefined;
  for (const candidate of candidates) {
    const edits = distance(word.toLowerCase(), candidate.toLowerCase());
    if (!best || edits < best.edits) best = { candidate, edits };
  }
  return best?.candidate;
}

export function didYouMean(word: string, candidates: Iterable<string>): string {
  const candidate = nearest(word, candidates);
  return candidate === undefined ? '' : `did you mean ${JSON.stringify(candidate)}? `;
}

/** `unknown flag --kind; did you mean "--kinds"?`, or the message alone when there is nothing to suggest. */
export function withSuggestion(message: string, word: string, candidates: Iterable<string>): string {
  const suggestion = didYouMean(word, candidates).trim();
  return suggestion ? `${message}; ${suggestion}` : message;
}

export function countNewlines(text: string, end = text.length): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0 && at < end; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Users' text as one word of a command that the reader may paste into a shell. */
export function shellWord(text: string): string {
  return /^[\w./:=@,-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

export function withoutFinalNewlines(text: string): string {
  let end = text.length;
  while (text[end - 1] === '\n') end--;
  return text.slice(0, end);
}

export function formatDuration(seconds: number): string {
  const whole = Math.max(0, Math.floor(seconds));
  const parts = { d: whole / 86400, h: (whole / 3600) % 24, m: (whole / 60) % 60, s: whole % 60 };
  const written = Object.entries(parts).flatMap(([unit, count]) => (count >= 1 ? [`${Math.floor(count)}${unit}`] : []));
  return written.slice(0, 2).join('') || '0s';
}
