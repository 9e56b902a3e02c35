import { InputError, isInvalidYaml } from '../base/errors.js';
import { isObject, type Json } from '../base/json.js';
import { hasPlaceholder } from '../base/placeholder.js';
import { countNewlines } from '../base/text.js';
import { placeholdersToTokens, tokensToPlaceholders } from '../base/tokens.js';
import { isMergeKey, YamlDocument, type Node, type NodePair } from '../yaml/document.js';
import { readPlain } from '../yaml/scalars.js';
import { splitDocuments } from '../yaml/split.js';
import { ConfigFailure } from './config.js';
import { mapEntries, mapItems } from './share.js';

// Talos lets the field decide what a bare `1.10` or `true` is, so such a scalar keeps its spelling, behind a mark.
const BARE = '\uE002';

export type Scalar = boolean | number | bigint | string;

/** What a scalar is in a field that holds text. */
export function spellingOf(value: Scalar): string {
  return typeof value === 'string' && value.startsWith(BARE) ? value.slice(1) : String(value);
}

/** What a value is where no field gives it a type. Returns `value` itself when it holds no bare scalar. */
export function untyped(value: Json): Json {
  if (typeof value === 'string') return value.startsWith(BARE) ? readPlain(value.slice(1)) : value;
  if (Array.isArray(value)) return mapItems(value, untyped);
  return isObject(value) ? mapEntries(value, untyped) : value;
}

const aliased = new WeakSet<object>();

/** Talos does not look for unknown keys behind an alias. */
export function isAliased(value: Json): boolean {
  return typeof value === 'object' && value !== null && aliased.has(value);
}

/** Reads as go-yaml v3 does: `on` and `off` are words, a key may not repeat, and `<<` yields to the keys beside it. */
class TalosDocument extends YamlDocument {
  override valueOf(node: Node | null): Json {
    if (node && 'items' in node && node.items.some((item) => 'key' in item)) this.checkPairs(node.items as NodePair[]);
    const value = super.valueOf(node);
    if (typeof value === 'string') return tokensToPlaceholders(value);
    if (!node || value === null) return value;
    if (typeof value === 'object' && this.resolve(node) !== node) aliased.add(value);
    if (!('type' in node) || node.tag) return value;
    return typeof value === 'boolean' && !/^(true|false)$/i.test(node.source) ? node.source : BARE + node.source;
  }

  override keyOf(node: Node): string {
    return 'type' in node ? tokensToPlaceholders(node.source) : spellingOf(super.keyOf(node));
  }

  private checkPairs(pairs: NodePair[]): void {
    const seen = new Set<string>();
    for (const { key } of pairs) {
      const name = this.keyOf(key);
      if (seen.has(name)) throw new InputError('invalid-yaml', 'a mapping has the same key twice', key.range[0]);
      seen.add(name);
    }
    if (seen.has('<<')) pairs.sort((left, right) => Number(isMergeKey(right.key)) - Number(isMergeKey(left.key)));
  }
}

/** The documents of a text, each read when it is asked for. An empty one is null. */
export function* talosDocuments(written: string): Generator<Json, void> {
  const open = hasPlaceholder(written);
  const text = open ? placeholdersToTokens(written) : written;
  for (const { start, text: piece } of splitDocuments(text)) {
    let document: TalosDocument;
    try {
      document = new TalosDocument(piece);
    } catch (error) {
      if (!isInvalidYaml(error)) throw error;
      // A placeholder may stand for whole lines.
      const reason = open ? 'unknowable' : 'invalid';
      throw new ConfigFailure(reason, `${error.message} (line ${countNewlines(text, start + error.offset) + 1})`);
    }
    if (document.root === null && !/^---/m.test(piece)) continue;
    yield document.value;
  }
}
