import { equal, getIn, hasChildren, setIn, type Json, type Path } from '../../lib/json.js';
import { commentsOf, withHeading } from '../../lib/yaml/comments.js';
import { TALOS } from '../../lib/yaml/dialects.js';
import { contentEnd, type Node, type YamlDocument } from '../../lib/yaml/document.js';
import { setChomping } from '../../lib/yaml/rewrite-string.js';
import { REMOVED, splicesFor, withoutRemoved } from '../../lib/yaml/rewrite.js';
import { applySplices, nextLine, type Splice } from '../../lib/yaml/splice.js';
import { readValues } from '../../lib/yaml/values.js';
import { blockLines } from '../../lib/yaml/write.js';
import { uniqueKeyOf } from '../schema/documents.js';
import { NETWORK_PATH } from './legacy.js';
import { BadField, type Move, type TypedDocument } from './move.js';

/** The v1alpha1 document, and where it is in the input. */
export interface Source {
  document: YamlDocument;
  /** As written, where the document's own text has no byte order mark or lone CR. */
  text: string;
  start: number;
  /** Where a later deletion ends, and whether its line does. It would delete a new document that came before it. */
  deletion?: { end: number; endsLine: boolean };
}

function isEmptied(value: Json | undefined): boolean {
  return value === REMOVED || (hasChildren(value) && Object.values(value as object).every(isEmptied));
}

/** The document less the moved fields and the lists that they leave empty. It goes too, if nothing else is in it. */
function remainderOf(document: Json, fields: readonly Path[], mayBeRemoved: boolean): Json {
  const remove = (value: Json, path: Path): Json => setIn(value, path, REMOVED);
  const rest = fields.reduce(remove, document);
  if (mayBeRemoved && isEmptied(rest)) return REMOVED;
  const lists = ['interfaces', 'extraHostEntries'].map((name) => [...NETWORK_PATH, name]);
  return lists.filter((path) => isEmptied(getIn(rest, ...path))).reduce(remove, rest);
}

/**
 * For each added document, the comments to put above it: those that are cut out with the fields that it is made
 * from.
 */
function carriedComments(
  document: YamlDocument,
  cuts: Splice[],
  moves: readonly Move[],
  added: readonly TypedDocument[],
): string[][] {
  const indexes = new Map(added.map((typed, index) => [uniqueKeyOf(typed), index]));
  const fields = moves
    .flatMap(({ fields: paths, documents }) => {
      const index = documents.map((typed) => indexes.get(uniqueKeyOf(typed))).find((each) => each !== undefined);
      return paths.map((path) => {
        const { node, offset } = document.locate(path);
        return { index, end: nextLine(document.text, Math.max(offset + 1, node ? contentEnd(node) : 0)) };
      });
    })
    .sort((left, right) => left.end - right.end);
  const carried: string[][] = [];
  for (const { offset, text } of commentsOf(document)) {
    if (!cuts.some(({ start, end }) => start <= offset && offset < end)) continue;
    (carried[fields.find(({ end }) => offset < end)?.index ?? 0] ??= []).push(text);
  }
  return carried;
}

/** The line break that we add to a file without a last one must not become part of a block scalar. */
function keepLastScalar(document: YamlDocument, cuts: readonly Splice[]): Splice[] {
  const { node } = document.locate(document.finalScalar ?? []);
  if (!node || !document.endsMidLine(node) || cuts.some(({ end }) => end > node.range[0])) return [];
  return [setChomping(document.text.slice(node.range[0]), node.range[0], '')];
}

function verify(text: string, remainder: Json, added: number): void {
  const documents = readValues(text, TALOS);
  const kept = remainder === REMOVED ? [] : [withoutRemoved(remainder)];
  if (documents.length === kept.length + added && equal(documents.slice(0, kept.length), kept)) return;
  throw new BadField(
    'the legacy fields cannot be taken out without changing others; write machine.network in plain block style',
  );
}

/** Takes what moved out of the legacy document, and writes the `added` documents after it. */
export function legacySplices(
  source: Source,
  moves: readonly Move[],
  added: readonly TypedDocument[],
  eol: string,
): Splice[] {
  const { document, text, start, deletion } = source;
  const followsDeletion = deletion !== undefined;
  const remainder = remainderOf(
    document.value,
    moves.flatMap(({ fields }) => fields),
    added.length > 0 && !followsDeletion,
  );
  const isRemoved = remainder === REMOVED;
  const cuts = splicesFor(document, remainder).map((cut) => (isRemoved ? cut : withHeading(document.text, cut)));

  const comments = carriedComments(document, cuts, moves, added);
  const lines = added.flatMap((typed, index) => ['---', ...(comments[index] ?? []), ...blockLines(typed)]);
  const written = (list: string[]): string => list.map((line) => line + eol).join('');
  const tail = written(
    added.length === 0 ? (comments[0] ?? []) : followsDeletion ? [] : lines.slice(isRemoved ? 1 : 0),
  );

  const rootEnd = contentEnd(document.root as Node);
  const endMarker = document.text.slice(rootEnd).search(/^\.\.\.(\s|$)/m);
  const at = endMarker < 0 ? text.length : rootEnd + endMarker;
  let head = applySplices(text.slice(0, at), [...cuts, ...(tail ? keepLastScalar(document, cuts) : [])]);
  if (tail && /[^\r\n\uFEFF]$/.test(head)) head += eol;
  const result = head + tail + text.slice(at);
  verify(result, remainder, followsDeletion ? 0 : added.length);
  const rewritten = { start, end: start + text.length, text: result };
  if (!deletion) return [rewritten];
  const after = (deletion.endsLine ? '' : eol) + written(lines);
  return [rewritten, { start: deletion.end, end: deletion.end, text: after }];
}
