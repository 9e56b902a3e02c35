import { applySplices, inOrder, type Splice } from '../../lib/yaml/splice.js';
import { budget, LIMITS, MEBIBYTE } from '../../lib/limits.js';
import { hasToken } from '../../lib/tokens.js';

/** Narrows a splice to what it changes, so that a run-time value in it need not be written again. */
function narrowed(text: string, splice: Splice): Splice {
  let { start, end, text: added } = splice;
  while (start < end && added !== '' && text[start] === added[0]) [start, added] = [start + 1, added.slice(1)];
  while (start < end && added !== '' && text[end - 1] === added.at(-1)) [end, added] = [end - 1, added.slice(0, -1)];
  return { start, end, text: added };
}

export type SizeBudget = (bytes: number) => void;

export function sizeBudget(): SizeBudget {
  const message = `a container's script, arguments or environment expand to more than ${LIMITS.scriptBytes / MEBIBYTE} MiB`;
  return budget(LIMITS.scriptBytes, message);
}

/**
 * Text after Kubernetes or the shell has expanded it: `name: blue` for the source `name: $POOL`.
 * It remembers what came from where, so that an edit of the text can be made in the source.
 */
export class Expansion {
  readonly text: string;
  /** Each substitution's place in `text`, beside its place in the source. */
  private readonly regions: { start: number; end: number; source: Splice }[];

  constructor(
    source: string,
    substitutions: readonly Splice[],
    /** Writes text so that this same expansion leaves it as it is. */
    private readonly escape: (text: string) => string,
    spend = sizeBudget(),
  ) {
    let shift = 0;
    this.regions = inOrder(substitutions).map((substitution) => {
      const start = substitution.start + shift;
      shift += substitution.text.length - (substitution.end - substitution.start);
      return { start, end: start + substitution.text.length, source: substitution };
    });
    spend(source.length + shift);
    this.text = applySplices(source, substitutions);
  }

  /** Where an offset of `text` is in the source. */
  sourceOffset(offset: number): number {
    const region = this.regions.findLast(({ start }) => start < offset);
    return region ? region.source.end + Math.max(0, offset - region.end) : offset;
  }

  /** Turns edits of `text` into edits of the source. One that touches a substituted value writes all of it out. */
  pullBack(splices: readonly Splice[]): Splice[] {
    const around = (offset: number): { start: number; end: number } | undefined =>
      this.regions.find(({ start, end }) => start < offset && offset < end);
    const spans: { start: number; end: number; splices: Splice[] }[] = [];
    for (const splice of inOrder(splices.map((each) => (hasToken(each.text) ? narrowed(this.text, each) : each)))) {
      const start = around(splice.start)?.start ?? splice.start;
      const end = around(splice.end)?.end ?? splice.end;
      const last = spans.at(-1);
      if (last && start < last.end) Object.assign(last, { end, splices: [...last.splices, splice] });
      else spans.push({ start, end, splices: [splice] });
    }
    return spans.map(({ start, end, splices: inside }) => {
      const shifted = inside.map((splice) => ({ ...splice, start: splice.start - start, end: splice.end - start }));
      const text = this.escape(applySplices(this.text.slice(start, end), shifted));
      return { start: this.sourceOffset(start), end: this.sourceOffset(end), text };
    });
  }
}
