import { formatPath, type Path } from '../../base/json.js';
import { isMergeKey, type Node, type NodePair, type YamlDocument } from '../../yaml/document.js';
import { readPlain } from '../../yaml/scalars.js';
import { quoted } from '../../yaml/write.js';

/**
 * A value with its scalars as written. Talos types a scalar by the field that holds it, so `hostname: no` is a name,
 * and it lets a mapping's own keys beat `<<` wherever they stand. Kubernetes's reading does neither.
 */
export interface Tree {
  /** An alias, where one was written. */
  node: Node;
  path: Path;
  text?: string;
  plain?: boolean;
  items?: Tree[];
  fields?: Map<string, Tree>;
  key?: Node;
  /** Some of its content is written elsewhere. */
  borrows?: boolean;
}

/** Input that cannot be migrated at all. The offset is into its document, and the message holds no value. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly offset = 0,
  ) {
    super(message);
  }
}

export function refuse({ path, key, node }: Tree, problem: string): Refusal {
  return new Refusal(`${formatPath(path)} ${problem}`, (key ?? node).range[0]);
}

/** Also gives what each alias stands for. */
export function readTree(document: YamlDocument): { root: Tree; aliases: Map<Node, Tree> } {
  const aliases = new Map<Node, Tree>();

  const readFields = (tree: Tree, pairs: NodePair[]): Map<string, Tree> => {
    const fields = new Map<string, Tree>();
    const merged: Tree[] = [];
    for (const { key, value } of pairs) {
      if (value && isMergeKey(key)) {
        const source = read(value, tree.path);
        merged.push(...(source.items ?? [source]));
        tree.borrows = true;
        continue;
      }
      const name = read(key, tree.path).text ?? '';
      const path = [...tree.path, name];
      if (fields.has(name)) throw new Refusal('a key is written twice, which Talos refuses', key.range[0]);
      fields.set(name, { ...(value ? read(value, path) : { node: key, path, text: '', plain: true }), key });
    }
    for (const [name, field] of merged.flatMap((source) => [...(source.fields ?? [])])) {
      if (!fields.has(name)) fields.set(name, field);
    }
    return fields;
  };

  const read = (node: Node, path: Path): Tree => {
    const target = document.resolve(node);
    const tree: Tree = { node, path, borrows: target !== node };
    if (target !== node) aliases.set(node, tree);
    if (!('items' in target)) {
      tree.text = target.source;
      tree.plain = 'type' in target && target.type === 'PLAIN' && !target.tag?.endsWith(':str');
    } else if (Array.isArray(document.valueOf(target))) {
      tree.items = (target.items as Node[]).map((item, index) => read(item, [...path, index]));
    } else {
      tree.fields = readFields(tree, target.items as NodePair[]);
    }
    return tree;
  };

  return { root: read(document.root as Node, []), aliases };
}

export function childrenOf(tree: Tree): Tree[] {
  return tree.items ?? [...(tree.fields?.values() ?? [])];
}

export function treeAt(tree: Tree | undefined, ...keys: string[]): Tree | undefined {
  return keys.reduce((parent, key) => parent?.fields?.get(key), tree);
}

export function isNull({ plain, text = '' }: Tree): boolean {
  return plain === true && readPlain(text) === null;
}

/** One line of YAML that Talos reads as it reads `tree`, less what is `gone`. */
export function flowSource(tree: Tree, gone: ReadonlySet<Tree> = new Set()): string {
  const { items, fields, plain, text = '' } = tree;
  if (items) return `[${items.flatMap((item) => (gone.has(item) ? [] : flowSource(item, gone))).join(', ')}]`;
  if (fields) {
    const kept = [...fields].filter(([, field]) => !gone.has(field));
    return `{${kept.map(([name, field]) => `${quoted(name)}: ${flowSource(field, gone)}`).join(', ')}}`;
  }
  if (isNull(tree)) return 'null';
  return plain && /^[-+.]?\w[\w.+-]*$/.test(text) ? text : quoted(text);
}
