import type { Scalar } from 'yaml';
import { groupBy } from '../collections.js';
import { withoutFinalNewlines } from '../text.js';
import { hasToken } from '../tokens.js';
import type { Splice } from './splice.js';
import { isPlainSafe, isPrintable, quoted } from './write.js';

/** Makes a block's header `|` if `value` ends in a newline, and `|-` if not. */
export function setChomping(source: string, start: number, value: string): Splice {
  const header = /^[|>][-+\d]*/.exec(source)?.[0] ?? '';
  return { start, end: start + header.length, text: header.replace(/[-+]/, '') + (value.endsWith('\n') ? '' : '-') };
}

/** Keeps a `|` block a block, and each unchanged line as it was written. */
function rewriteLiteral(
  source: string,
  start: number,
  before: string,
  after: string,
  eol: string,
): Splice[] | undefined {
  const [oldBody, newBody] = [withoutFinalNewlines(before), withoutFinalNewlines(after)];
  const opening = (body: string): string | undefined => /^\s*(?=\S)/.exec(body)?.[0];
  const fits = isPrintable(after) && after.length - newBody.length <= 1;
  if (!fits || opening(oldBody) === undefined || opening(oldBody) !== opening(newBody)) return undefined;

  const splices = [setChomping(source, start, after)];
  if (oldBody === newBody) return splices;

  const bodyStart = source.indexOf('\n') + 1;
  const oldLines = oldBody.split('\n');
  const written = source
    .slice(bodyStart)
    .split('\n', oldLines.length)
    .map((line) => line.replace(/\r$/, ''));
  const sample = oldLines.findIndex((line) => line.trim() !== '');
  const indent = ' '.repeat((written[sample]?.length ?? 0) - (oldLines[sample]?.length ?? 0));
  const unused = groupBy([...oldLines.keys()].reverse(), (index) => oldLines[index]);
  const lines = newBody.split('\n').map((line) => written[unused.get(line)?.pop() ?? -1] ?? (line && indent + line));
  const oldLength = source.slice(bodyStart).split('\n', oldLines.length).join('\n').replace(/\r$/, '').length;
  return [...splices, { start: start + bodyStart, end: start + bodyStart + oldLength, text: lines.join(eol) }];
}

/** Gives a string scalar a new value, in its present style where that can hold the value. */
export function rewriteString(
  text: string,
  node: Scalar.Parsed,
  value: string,
  eol: string,
  mustQuote: boolean,
): Splice[] {
  const [start, end] = node.range;
  const source = text.slice(start, end);
  if (node.type === 'BLOCK_LITERAL' || node.type === 'BLOCK_FOLDED') {
    // The shell fills a run-time value in as it is, so the block around it must stay a block.
    if (hasToken(value) && value === `${withoutFinalNewlines(node.source)}\n`)
      return [setChomping(source, start, value)];
    const asBlock =
      node.type === 'BLOCK_LITERAL' && !mustQuote && rewriteLiteral(source, start, node.source, value, eol);
    const comment = /^\S+([ \t]+#[^\r\n]*)/.exec(source)?.[1] ?? '';
    return asBlock || [{ start, end, text: quoted(value) + comment + (source.endsWith('\n') ? eol : '') }];
  }
  if (node.type === 'PLAIN' && isPlainSafe(value)) return [{ start, end, text: value }];
  const keepsSingleQuotes = node.type === 'QUOTE_SINGLE' && isPrintable(value) && !value.includes('\n');
  return [{ start, end, text: keepsSingleQuotes ? `'${value.replaceAll("'", "''")}'` : quoted(value) }];
}
