import {
  isAlias,
  isMap,
  isScalar,
  isSeq,
  visit,
  type Alias,
  type Pair,
  type ParsedNode,
  type Scalar,
  type YAMLMap,
} from 'yaml';
import { lazy } from '../collections.js';
import { InputError } from '../errors.js';
import { isObject, type Json, type JsonObject, type Path } from '../json.js';
import { LIMITS, MEBIBYTE } from '../limits.js';
import type { BlockScalar } from './block.js';
import { KUBERNETES, type Dialect } from './dialects.js';
import { readTagged } from './scalars.js';
import { parseSyntax, tooDeep } from './syntax.js';

export type Node = ParsedNode;
export type NodePair = Pair<Node, Node | null>;

export function isMergeKey(key: Node): boolean {
  return isScalar(key) && key.value === '<<' && key.type === 'PLAIN';
}

export function isBlockScalar(node: Node | null): boolean {
  return isScalar(node) && (node.type === 'BLOCK_LITERAL' || node.type === 'BLOCK_FOLDED');
}

function isOmitted(node: Node | null): boolean {
  return !node || (isScalar(node) && node.type === 'PLAIN' && node.source === '' && !node.tag);
}

/** Where a node's own text ends: a block collection's range also takes in the comments after it. */
export function contentEnd(node: Node): number {
  if (isMap(node) && !node.flow) return pairEnd(node.items.at(-1) as NodePair);
  if (isSeq(node) && !node.flow) return contentEnd(node.items.at(-1) as Node);
  return node.range[1];
}

export function pairEnd({ key, value }: NodePair): number {
  return contentEnd(value ?? key);
}

/** For each alias, the nearest node before it that has its anchor. */
function anchorsOf(root: Node | null): Map<Alias, Node> {
  const latest = new Map<string, Node>();
  const targets = new Map<Alias, Node>();
  visit(root, {
    Node(_, node) {
      const target = isAlias(node) && latest.get(node.source);
      if (target) targets.set(node, target);
      else if (node.anchor) latest.set(node.anchor, node as Node);
    },
  });
  return targets;
}

/**
 * One YAML document: its value in a dialect, and where each part is written. For `a: yes`, `value` is `{a: true}` and
 * `locate(['a'])` gives the node of `yes`. The constructor throws an InputError. README.md shows the stages around it.
 */
export class YamlDocument {
  /**
   * The given text, with a line feed for each byte order mark and lone CR, which `yaml` does not know. No offset moves.
   */
  readonly text: string;
  readonly root: Node | null;
  readonly value: Json;
  /** These three list the values that Helm 4 can alter. `Resource` describes them. */
  readonly blocks: BlockScalar[] = [];
  readonly emptyInFlow: Path[] = [];
  finalScalar: Path | undefined;
  hasAliases = false;

  private readonly anchors = lazy(() => anchorsOf(this.root));
  private readonly pairs = new Map<YAMLMap.Parsed, Map<string, NodePair>>();
  /** Where the text ends, white space aside. */
  private readonly visibleEnd: number;
  /** The path of the node being read. */
  private readonly path: (string | number)[] = [];
  /** The anchored nodes whose aliases are being expanded, outermost first. */
  private readonly expanding: Node[] = [];
  private aliasedBytes = 0;
  /** The editor reads nodes again later, and that must not list or count them twice. */
  private isFirstReading = true;

  constructor(
    text: string,
    private readonly dialect: Dialect = KUBERNETES,
  ) {
    if (text.length > LIMITS.documentBytes)
      throw new InputError('limit-exceeded', `a document is larger than ${LIMITS.documentBytes / MEBIBYTE} MiB`);
    this.text = text.replace(/\r(?!\n)|(?<![^\r\n])\uFEFF/g, '\n');
    this.visibleEnd = text.trimEnd().length;
    this.root = parseSyntax(this.text);
    this.value = this.valueOf(this.root);
    this.isFirstReading = false;
  }

  /** A fresh copy each time: no object occurs twice, whatever the aliases. */
  valueOf(node: Node | null): Json {
    if (!node) return null;
    if (this.path.length > LIMITS.depth) throw tooDeep(node.range[0]);
    if (this.expanding.length > 0 && this.isFirstReading) this.countAliased(node);
    if (isScalar(node)) return this.readScalar(node);
    if (isMap(node)) return this.readMap(node);
    if (isSeq(node)) return node.items.map((item, index) => this.readChild(index, item));

    const target = this.resolve(node);
    if (this.expanding.includes(target)) throw this.invalid('an anchor holds an alias of itself', node);
    if (this.expanding.push(target) > LIMITS.depth) throw tooDeep(node.range[0]);
    this.hasAliases = true;
    const value = this.valueOf(target);
    this.expanding.pop();
    if (typeof value === 'object' && value !== null) this.dialect.noteAliased?.(value);
    return value;
  }

  /** The node that an alias stands for; any other node as it is. */
  resolve(node: Node): Node {
    const target = isAlias(node) ? this.anchors().get(node) : node;
    if (!target) throw this.invalid('an alias has no anchor before it', node);
    return target;
  }

  keyOf(node: Node): string {
    const scalar = this.dialect.strictKeys && this.resolve(node);
    if (isScalar(scalar)) return this.dialect.string(scalar.source);
    const key = this.valueOf(node);
    if (typeof key === 'object') throw this.invalid('a key is empty, a list or a mapping', node);
    return String(key);
  }

  /** The node at `path`, and where its key is written; for a missing path, those of its nearest parent. */
  locate(path: Path): { node: Node | null; offset: number } {
    let node = this.root;
    let offset = node?.range[0] ?? 0;
    for (const step of path) {
      const parent = node && this.resolve(node);
      const pair = isMap(parent) ? this.pairFor(parent, String(step)) : undefined;
      const item = isSeq(parent) ? parent.items[Number(step)] : undefined;
      const start = pair?.key ?? item;
      if (!start) break;
      node = pair ? pair.value : start;
      offset = start.range[0];
    }
    return { node: node && this.resolve(node), offset };
  }

  /** The pair that gives `key` its value: the last one, looking through `<<`. */
  pairFor(map: YAMLMap.Parsed, key: string): NodePair | undefined {
    return this.pairsOf(map).get(key);
  }

  private pairsOf(map: YAMLMap.Parsed): Map<string, NodePair> {
    const known = this.pairs.get(map);
    if (known) return known;
    const pairs = new Map<string, NodePair>();
    for (const pair of this.inMergeOrder(map)) {
      if (!isMergeKey(pair.key)) {
        pairs.set(this.keyOf(pair.key), pair);
        continue;
      }
      const merged = pair.value && this.resolve(pair.value);
      for (const source of isSeq(merged) ? merged.items.map((item) => this.resolve(item)).reverse() : [merged]) {
        if (isMap(source)) for (const [key, found] of this.pairsOf(source)) pairs.set(key, found);
      }
    }
    this.pairs.set(map, pairs);
    return pairs;
  }

  private readChild(step: string | number, node: Node | null): Json {
    this.path.push(step);
    const value = this.valueOf(node);
    this.path.pop();
    return value;
  }

  private readScalar(node: Scalar.Parsed): Json {
    const text = node.source;
    if (this.isFirstReading) {
      if (isBlockScalar(node))
        this.blocks.push({ path: [...this.path], folded: node.type === 'BLOCK_FOLDED', value: text });
      if (node.range[1] >= this.visibleEnd) this.finalScalar = [...this.path];
    }
    if (!node.tag && node.type === 'PLAIN') return this.dialect.plain(text);
    if (!node.tag) return this.dialect.string(this.lacksFinalNewline(node) ? text.replace(/\n$/, '') : text);
    const value = readTagged(text, node.tag);
    if (value === undefined) throw this.invalid('a value does not fit its tag', node);
    return typeof value === 'string' ? this.dialect.string(value) : value;
  }

  private lacksFinalNewline(node: Scalar.Parsed): boolean {
    return !this.dialect.closesLastBlock && this.endsMidLine(node);
  }

  /** Whether the node is a block scalar whose last line ends the text, with no newline. */
  endsMidLine(node: Node | null): boolean {
    const { text, visibleEnd } = this;
    return isBlockScalar(node) && (node as Node).range[1] >= visibleEnd && !text.includes('\n', visibleEnd);
  }

  /** The pairs of a mapping, in an order in which each overwrites those before it. */
  private inMergeOrder({ items }: YAMLMap.Parsed): NodePair[] {
    if (!this.dialect.strictKeys) return items;
    const seen = new Set<string>();
    for (const { key } of items) {
      if (seen.size === seen.add(this.keyOf(key)).size) throw this.invalid('a mapping has the same key twice', key);
    }
    if (!seen.has('<<')) return items;
    return items.toSorted((left, right) => Number(isMergeKey(right.key)) - Number(isMergeKey(left.key)));
  }

  private readMap(node: YAMLMap.Parsed): JsonObject {
    const object: JsonObject = {};
    const set = (key: string, value: Json): void => {
      if (key !== '__proto__') object[key] = value;
      else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
    };
    for (const pair of this.inMergeOrder(node)) {
      if (!isMergeKey(pair.key)) {
        const key = this.keyOf(pair.key);
        if (this.isFirstReading && node.flow && isOmitted(pair.value)) this.emptyInFlow.push([...this.path, key]);
        set(key, this.readChild(key, pair.value));
        continue;
      }
      // Of several sources, the first wins.
      for (const source of [this.valueOf(pair.value)].flat().reverse()) {
        if (!isObject(source)) throw this.invalid('"<<" merges something that is not a mapping', pair.key);
        for (const [key, value] of Object.entries(source)) set(key, value);
      }
    }
    return object;
  }

  private countAliased(node: Node): void {
    this.aliasedBytes += Math.max(LIMITS.aliasedValueBytes, isScalar(node) ? node.source.length : 0);
    if (this.aliasedBytes <= LIMITS.aliasBytes) return;
    const message = `the aliases of a document expand to more than ${LIMITS.aliasBytes / MEBIBYTE} MiB`;
    throw new InputError('limit-exceeded', message, node.range[0]);
  }

  private invalid(reason: string, node: Node): InputError {
    return new InputError('invalid-yaml', `a document is not valid YAML: ${reason}`, node.range[0]);
  }
}
