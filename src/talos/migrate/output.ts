import { contentEnd, isBlockScalar, type Node, type YamlDocument } from '../../yaml/document.js';
import { applySplices, type Splice } from '../../yaml/splice.js';
import { readDocuments } from '../../yaml/values.js';
import { blockLines } from '../../yaml/write.js';
import { Cutter } from './cut.js';
import { identityOf } from './documents.js';
import type { Move, Typed } from './move.js';
import { childrenOf, flowSource, readTree, Refusal, treeAt, type Tree } from './tree.js';

export interface Source {
  document: YamlDocument;
  /** As written, where the document's own text has no byte order mark or lone CR. */
  text: string;
  start: number;
  /** Where a later deletion ends, and whether its line does. It would delete a new document that stood before it. */
  deletion?: { end: number; endsLine: boolean };
  root: Tree;
  aliases: ReadonlyMap<Node, Tree>;
}

/** The moved fields and the lists that they leave empty; or everything, when nothing else is in the document. */
function goneWith(root: Tree, moved: ReadonlySet<Tree>, mayVanish: boolean): Set<Tree> {
  const emptied = new Set<Tree>();
  const isEmptied = (tree: Tree): boolean => {
    const children = childrenOf(tree).map(isEmptied);
    if (moved.has(tree) || (children.length > 0 && children.every(Boolean))) emptied.add(tree);
    return emptied.has(tree);
  };
  if (isEmptied(root) && mayVanish) return emptied;
  const fields = childrenOf(treeAt(root, 'machine', 'network') as Tree);
  return new Set([...moved, ...fields.filter((field) => emptied.has(field))]);
}

/** The line break that we add to a file without a last one must not become part of a block scalar. */
function keepLastScalar({ document }: Source, cuts: readonly Splice[]): Splice[] {
  const { text } = document;
  const { node } = document.locate(document.finalScalar ?? []);
  if (text.endsWith('\n') || !node || !isBlockScalar(node) || node.range[1] < text.length) return [];
  const start = node.range[0];
  if (cuts.some(({ end }) => end > start)) return [];
  const header = /^[|>][-+\d]*/.exec(text.slice(start))?.[0] ?? '';
  return [{ start, end: start + header.length, text: `${header.replace(/[-+]/, '')}-` }];
}

function chompLast(tree: Tree): void {
  const last = childrenOf(tree).at(-1);
  if (last) chompLast(last);
  else tree.text = tree.text?.replace(/\n$/, '');
}

function verify(text: string, wanted: string | undefined, added: number): void {
  const documents = readDocuments(text).map(({ document }) => document);
  const kept = wanted === undefined || (documents[0] && flowSource(readTree(documents[0]).root) === wanted);
  if (kept && documents.length === added + (wanted === undefined ? 0 : 1)) return;
  throw new Refusal(
    'the legacy fields cannot be taken out without changing others; write machine.network in plain block style',
  );
}

/** Takes what moved out of the legacy document, and writes the `added` documents after it. */
export function legacySplices(source: Source, moves: readonly Move[], added: readonly Typed[], eol: string): Splice[] {
  const { document, text, start, deletion, root, aliases } = source;
  const waits = deletion !== undefined;
  const moved = new Set(moves.flatMap(({ fields }) => fields));
  const gone = goneWith(root, moved, added.length > 0 && !waits);
  const vanishes = gone.has(root);
  const cutter = new Cutter(document, moved, gone);
  const splices = cutter.cut(root, aliases);

  // A field's comments go above the first new document made of it; any others, above the first of all.
  const comments = added.map((): string[] => []);
  const places = new Map(added.map((typed, index) => [identityOf(typed), index]));
  const stray: string[] = [];
  for (const [field, lines] of cutter.comments) {
    const made = moves.find(({ fields }) => fields.includes(field))?.documents ?? [];
    const place = made.map((typed) => places.get(identityOf(typed))).find((index) => index !== undefined);
    (comments[place ?? 0] ?? stray).push(...lines);
  }
  const lines = added.flatMap((typed, index) => ['---', ...(comments[index] ?? []), ...blockLines(typed)]);
  const written = (list: string[]): string => list.map((line) => line + eol).join('');
  const tail = written([...stray, ...(waits ? [] : lines.slice(vanishes ? 1 : 0))]);

  const documentEnd = document.text.slice(contentEnd(root.node)).search(/^\.\.\.(\s|$)/m);
  const at = documentEnd < 0 ? text.length : contentEnd(root.node) + documentEnd;
  const chomp = tail ? keepLastScalar(source, splices) : [];
  let head = applySplices(text.slice(0, at), [...splices, ...chomp]);
  if (tail && /[^\r\n\uFEFF]$/.test(head)) head += eol;
  const result = head + tail + text.slice(at);
  // The `yaml` package gives such a scalar a final newline that Talos does not, so compare with it chomped.
  if (chomp.length > 0) chompLast(root);
  verify(result, vanishes ? undefined : flowSource(root, gone), waits ? 0 : added.length);
  const rewritten = { start, end: start + text.length, text: result };
  if (!deletion) return [rewritten];
  return [rewritten, { start: deletion.end, end: deletion.end, text: (deletion.endsLine ? '' : eol) + written(lines) }];
}
