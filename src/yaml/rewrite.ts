import { isAlias, isMap, isScalar, isSeq, type YAMLMap, type YAMLSeq } from 'yaml';
import { equal, getIn, hasChildren, isObject, type Json, type JsonObject, type Path } from '../base/json.js';
import { contentEnd, isMergeKey, pairEnd, type Node, type YamlDocument } from './document.js';
import { rewriteString } from './rewrite-string.js';
import { lineStart, nextLine, type Splice } from './splice.js';
import { blockLines, flowEntry, flowText } from './write.js';

/** Stands in the wanted value for a list item, or a whole document, to take out. */
export const REMOVED: JsonObject = Object.freeze({ 'talos-hash/removed': true });

export function withoutRemoved(value: Json): Json {
  if (value === REMOVED) return null;
  if (Array.isArray(value)) return value.filter((item) => item !== REMOVED).map(withoutRemoved);
  // Only the items of a List are ever removed.
  return isObject(value) && Array.isArray(value.items) ? { ...value, items: withoutRemoved(value.items) } : value;
}

/** Walks a document beside the value that it should have, and splices where the two differ. */
class Rewriter {
  readonly splices: Splice[] = [];
  /** What each surviving anchor holds after the edit. An alias stays only if that is what it should hold too. */
  private readonly anchored = new Map<Node, Json>();
  private readonly text: string;
  private readonly eol: string;
  private readonly visitsUnchanged: boolean;

  constructor(
    private readonly document: YamlDocument,
    private readonly requote: ReadonlySet<Node | null>,
  ) {
    this.text = document.text;
    this.eol = this.text.includes('\r\n') ? '\r\n' : '\n';
    this.visitsUnchanged = document.hasAliases || requote.size > 0;
  }

  visit(node: Node, before: Json, after: Json): void {
    if (before === after && !this.visitsUnchanged) return;
    if (isAlias(node)) {
      if (!equal(this.anchored.get(this.document.resolve(node)), after)) this.replace(node, after);
      return;
    }
    if (isMap(node) && isObject(after) && this.canEditMap(node, before as JsonObject, after)) {
      this.editMap(node, before as JsonObject, after);
    } else if (isSeq(node) && Array.isArray(after) && this.canEditList(node, after)) {
      this.editList(node, before as Json[], after);
    } else if (isScalar(node) && typeof before === 'string' && typeof after === 'string') {
      const mustQuote = this.requote.has(node);
      if (before !== after || mustQuote)
        this.splices.push(...rewriteString(this.text, node, after, this.eol, mustQuote));
    } else if (!equal(before, after)) {
      this.replace(node, after);
    }
    if (node.anchor) this.anchored.set(node, after);
  }

  /** Takes out whole lines, but for a `---` that shares the first. */
  remove(from: number, node: Node): void {
    const [line, end] = [lineStart(this.text, from), nextLine(this.text, contentEnd(node))];
    const shared = this.text.startsWith('---', line);
    this.splices.push(shared ? { start: line + 3, end, text: this.eol } : { start: line, end, text: '' });
  }

  private canEditMap(node: YAMLMap.Parsed, before: JsonObject, after: JsonObject): boolean {
    const bracesOmitted = node.flow && this.text[node.range[0]] !== '{';
    const valueOmitted = node.items.some(({ key, value }) => !value && after[this.document.keyOf(key)] !== null);
    return !bracesOmitted && !valueOmitted && Object.keys(before).every((key) => Object.hasOwn(after, key));
  }

  private editMap(node: YAMLMap.Parsed, before: JsonObject, after: JsonObject): void {
    const { document } = this;
    const isSimple = node.items.length === Object.keys(before).length && !node.items.some(({ key }) => isMergeKey(key));
    const written = new Set<string>();
    for (const pair of node.items) {
      if (this.visitsUnchanged) this.leave(pair.key);
      if (!pair.value) continue;
      const key = document.keyOf(pair.key);
      if (isSimple || document.pairFor(node, key) === pair) {
        written.add(key);
        const fillsEmpty =
          !node.flow && hasChildren(after[key]) && /^(\[\]|\{\}|~|null|)$/.test(this.sourceOf(pair.value));
        if (fillsEmpty) this.fill(node, pair.value, after[key] as Json);
        else this.visit(pair.value, before[key] as Json, after[key] as Json);
      } else {
        this.leave(pair.value);
      }
    }
    // A value that came through "<<" is overridden here, not edited where others share it.
    const added = Object.entries(after).filter(
      ([key, value]) => !written.has(key) && !equal(getIn(before, key), value),
    );
    if (added.length === 0) return;
    const last = node.items.at(-1);
    if (node.flow) this.appendFlow(node, last && pairEnd(last), added.map(flowEntry));
    else this.appendBlock(node, Object.fromEntries(added));
  }

  private canEditList(node: YAMLSeq.Parsed, after: Json[]): boolean {
    if (after.length < node.items.length) return false;
    return !after.includes(REMOVED) || (!node.flow && after.some((item) => item !== REMOVED));
  }

  private editList(node: YAMLSeq.Parsed, before: Json[], after: Json[]): void {
    let searchFrom = node.range[0];
    node.items.forEach((item, index) => {
      if (after[index] === REMOVED) this.remove(this.dashAfter(searchFrom), item);
      else this.visit(item, before[index] as Json, after[index] as Json);
      searchFrom = contentEnd(item);
    });
    const added = after.slice(node.items.length);
    if (added.length === 0) return;
    if (node.flow) this.appendFlow(node, node.items.length > 0 ? searchFrom : undefined, added.map(flowText));
    else this.appendBlock(node, added);
  }

  /** Keeps a node's value, whatever happens to the anchors that it uses. */
  private leave(node: Node): void {
    const value = this.document.valueOf(node);
    this.visit(node, value, value);
  }

  private replace(node: Node, value: Json): void {
    const [start, end] = [node.range[0], contentEnd(node)];
    const staysBlock = Array.isArray(value) ? isSeq(node) && !node.flow : isMap(node) && !node.flow;
    if (staysBlock && hasChildren(withoutRemoved(value))) {
      this.splices.push({
        start,
        end: nextLine(this.text, end),
        text: this.block(value, this.indentOf(node)).trimStart() + this.eol,
      });
      return;
    }
    // A block list may stand in its key's column, and an empty value right after its colon or before a comment.
    const lead = isSeq(node) && !node.flow ? '  ' : start === end && this.text[start - 1] !== ' ' ? ' ' : '';
    const trail = end > start && this.text[end - 1] === '\n' ? this.eol : this.text[end] === '#' ? ' ' : '';
    this.splices.push({ start, end, text: lead + flowText(withoutRemoved(value)) + trail });
  }

  private appendFlow(node: Node, lastEnd: number | undefined, entries: string[]): void {
    const at = lastEnd ?? node.range[0] + 1;
    this.splices.push({ start: at, end: at, text: (lastEnd === undefined ? '' : ', ') + entries.join(', ') });
  }

  private appendBlock(node: Node, added: Json): void {
    this.insertAfter(node, this.block(added, this.indentOf(node)));
  }

  /** An empty value of a block mapping gives way to a block. */
  private fill(parent: Node, empty: Node, value: Json): void {
    const [start, end] = empty.range;
    if (end > start) this.splices.push({ start: this.text[start - 1] === ' ' ? start - 1 : start, end, text: '' });
    this.insertAfter(empty, this.block(value, `${this.indentOf(parent)}  `));
  }

  private insertAfter(node: Node, lines: string): void {
    const at = nextLine(this.text, contentEnd(node));
    // At the end of a file with no newline, a block scalar still needs its own.
    const closing = /\|\r?\n/.test(lines) ? this.eol : '';
    this.splices.push({
      start: at,
      end: at,
      text: this.text[at - 1] === '\n' ? lines + this.eol : this.eol + lines + closing,
    });
  }

  private block(value: Json, indent: string): string {
    return blockLines(withoutRemoved(value))
      .map((line) => line && indent + line)
      .join(this.eol);
  }

  /** The first key may carry an anchor or a tag, which the node's range leaves out. */
  private indentOf({ range: [start] }: Node): string {
    return ' '.repeat(/^[ ?:-]*/.exec(this.text.slice(lineStart(this.text, start), start))?.[0].length ?? 0);
  }

  private sourceOf({ range: [start, end] }: Node): string {
    return this.text.slice(start, end);
  }

  private dashAfter(offset: number): number {
    const gap = /(?:\s|#[^\n]*)*/y;
    gap.lastIndex = offset;
    return offset + (gap.exec(this.text)?.[0].length ?? 0);
  }
}

/** The splices that make `document` read as `wanted`, leaving every other byte alone. */
export function splicesFor(document: YamlDocument, wanted: Json, requote: readonly Path[] = []): Splice[] {
  const rewriter = new Rewriter(document, new Set(requote.map((path) => document.locate(path).node)));
  const { root } = document;
  if (root && wanted === REMOVED) rewriter.remove(root.range[0], root);
  else if (root) rewriter.visit(root, document.value, wanted);
  return rewriter.splices;
}
