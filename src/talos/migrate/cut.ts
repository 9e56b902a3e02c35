import { contentEnd, type Node, type YamlDocument } from '../../yaml/document.js';
import { inOrder, lineStart, nextLine, type Splice } from '../../yaml/splice.js';
import { childrenOf, flowSource, type Tree } from './tree.js';

const GAP = /(?:\s|#[^\n]*)*/y;

function isFlow({ node }: Tree): boolean {
  return 'flow' in node && node.flow === true;
}

/**
 * Takes fields out of a document's text. `splicesFor` would print the whole of a mapping that loses a key again, with
 * Kubernetes's scalars and no comments.
 */
export class Cutter {
  /** The comments that went with each moved field. */
  readonly comments = new Map<Tree, string[]>();
  private readonly splices: Splice[] = [];
  private readonly text: string;

  /** `gone` holds the `moved` fields, and the parents that they leave empty. */
  constructor(
    private readonly document: YamlDocument,
    private readonly moved: ReadonlySet<Tree>,
    private readonly gone: ReadonlySet<Tree>,
  ) {
    this.text = document.text;
  }

  cut(root: Tree, aliases: ReadonlyMap<Node, Tree>): Splice[] {
    if (this.gone.has(root) && (isFlow(root) || root.borrows)) this.replace(root.node.range[0], contentEnd(root.node));
    else this.visit(root);
    const cuts = inOrder(this.splices);
    const isCut = ({ range }: Node, end: number): boolean => cuts.some((cut) => cut.start < end && cut.end > range[0]);
    // An alias that outlives its anchor, or whose anchor changes, is written out.
    for (const [alias, value] of aliases) {
      const anchor = this.document.resolve(alias);
      if (isCut(alias, alias.range[1]) || !isCut(anchor, contentEnd(anchor))) continue;
      this.replace(alias.range[0], alias.range[1], flowSource(value));
    }
    return this.splices;
  }

  private changes(tree: Tree): boolean {
    return childrenOf(tree).some((child) => this.gone.has(child) || this.changes(child));
  }

  private visit(tree: Tree): void {
    if (!this.changes(tree)) return;
    if (tree.borrows) this.replace(tree.node.range[0], contentEnd(tree.node), flowSource(tree, this.gone));
    else if (isFlow(tree)) this.cutFlow(tree);
    else this.cutBlock(tree);
  }

  private cutFlow(tree: Tree): void {
    const children = childrenOf(tree);
    const lastKept = children.findLast((child) => !this.gone.has(child));
    let start = tree.node.range[0] + 1;
    for (const child of children) {
      const end = contentEnd(child.node);
      const comma = this.after(GAP, end);
      const next = this.text[comma] === ',' ? comma + 1 : end;
      if (this.gone.has(child)) this.replace(start, next);
      else this.visit(child);
      if (child === lastKept && child !== children.at(-1)) this.replace(comma, next);
      start = next;
    }
  }

  private cutBlock(tree: Tree): void {
    const children = childrenOf(tree);
    if (tree.key && !this.gone.has(tree) && children.every((child) => this.gone.has(child))) {
      const at = this.after(/[ \t]*:(?:[ \t]+[&!]\S+)*/y, tree.key.range[1]);
      this.replace(at, at, ' {}');
    }
    let previousEnd = tree.node.range[0];
    for (const child of children) {
      const start = child.key?.range[0] ?? this.after(GAP, previousEnd);
      previousEnd = contentEnd(child.node);
      if (!this.gone.has(child)) this.visit(child);
      else if (this.moved.has(child) || isFlow(child) || child.borrows) this.cutLines(child, start);
      else {
        // Only its key goes here, so that comments between its fields survive.
        const line = this.text.slice(start, nextLine(this.text, start + 1));
        const comment = /(?<=\s)#/.exec(line);
        if (comment) this.replace(start, start + comment.index);
        else this.replace(lineStart(this.text, start), start + line.length);
        this.cutBlock(child);
      }
    }
  }

  /** Also takes the comment that stands right above the field. */
  private cutLines(tree: Tree, offset: number): void {
    let start = lineStart(this.text, offset);
    const heading = `${this.text.slice(start, offset)}#`;
    while (start > 0 && this.text.startsWith(heading, lineStart(this.text, start - 1)))
      start = lineStart(this.text, start - 1);
    const end = nextLine(this.text, contentEnd(tree.node));
    this.replace(start, end);

    // With the scalars blanked, every "#" starts a comment.
    let rest = this.text.slice(start, end);
    const blank = (part: Tree): void => {
      const [from, to] = [part.node.range[0] - start, part.node.range[1] - start];
      if (part.text === undefined) childrenOf(part).forEach(blank);
      else if (from >= 0 && to <= rest.length) rest = rest.slice(0, from) + ' '.repeat(to - from) + rest.slice(to);
    };
    blank(tree);
    this.comments.set(tree, rest.match(/#.*/g) ?? []);
  }

  private replace(start: number, end: number, text = ''): void {
    this.splices.push({ start, end, text });
  }

  private after(pattern: RegExp, offset: number): number {
    pattern.lastIndex = offset;
    return offset + (pattern.exec(this.text)?.[0].length ?? 0);
  }
}
