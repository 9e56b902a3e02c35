/** Replaces the text from `start` up to `end`. `{start: 6, end: 7, text: 'w-436faf'}` renames `name: w`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** Splices at one offset keep the order in which they are given. */
export function inOrder(splices: readonly Splice[]): Splice[] {
  return [...splices].sort((left, right) => left.start - right.start || left.end - right.end);
}

export function applySplices(text: string, splices: readonly Splice[]): string {
  const pieces: string[] = [];
  let offset = 0;
  for (const splice of inOrder(splices)) {
    pieces.push(text.slice(offset, splice.start), splice.text);
    offset = splice.end;
  }
  pieces.push(text.slice(offset));
  return pieces.join('');
}

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
}

/** Where the next line starts; `offset` itself if a line starts there. */
export function nextLine(text: string, offset: number): number {
  return text.indexOf('\n', offset - 1) + 1 || text.length;
}

export function shifted({ start, end, text }: Splice, by: number): Splice {
  return { start: start + by, end: end + by, text };
}
