import { equal, isObject, type Json, type JsonObject } from '../../lib/json.js';
import { uniqueKeyOf } from '../schema/documents.js';
import { DHCP_KINDS, LINK_KINDS } from '../schema/kinds.js';
import type { Move, TypedDocument } from './move.js';

export function isLink({ kind }: TypedDocument): boolean {
  return LINK_KINDS.includes(kind);
}

export function isDhcp({ kind }: TypedDocument): boolean {
  return DHCP_KINDS.includes(kind);
}

/** Adds `added` to `base`, and lists in `clashes` the keys that they set differently. */
function combine(base: JsonObject, added: JsonObject, joinsLists: boolean, clashes: string[]): JsonObject {
  const both = (key: string, old: Json | undefined, value: Json): Json => {
    if (old === undefined || old === null) return value;
    if (isObject(old) && isObject(value)) return combine(old, value, joinsLists, clashes);
    if (joinsLists && Array.isArray(old) && Array.isArray(value)) {
      return [...old, ...value.filter((item) => !old.some((other) => equal(item, other)))];
    }
    if (!equal(old, value)) clashes.push(key);
    return old;
  };
  return {
    ...base,
    ...Object.fromEntries(Object.entries(added).map(([key, value]) => [key, both(key, base[key], value)])),
  };
}

/** The typed documents of the result, as moves add to those of the input. */
export class Documents {
  private readonly given: ReadonlyMap<string, TypedDocument>;
  current: ReadonlyMap<string, TypedDocument>;

  constructor(typed: readonly TypedDocument[]) {
    this.given = this.current = new Map(typed.map((document) => [uniqueKeyOf(document), document]));
  }

  /** Takes the documents of all these moves, or of none if one is blocked or conflicts with a document. */
  accept(moves: readonly Move[]): void {
    const blocked = (): boolean => moves.some(({ blockers }) => blockers.length > 0);
    if (blocked()) return;
    const next = new Map(this.current);
    for (const move of moves) {
      for (const document of move.documents) {
        const identity = uniqueKeyOf(document);
        const old = next.get(identity);
        next.set(identity, old ? this.merge(move, old, document) : document);
      }
    }
    if (!blocked()) this.current = next;
  }

  private merge(move: Move, old: TypedDocument, added: TypedDocument): TypedDocument {
    const given = this.given.get(uniqueKeyOf(old));
    if (given && isDhcp(given)) {
      move.note(move.path, `its DHCP options are left out, since the ${old.kind} for this link already overrides them`);
      return old;
    }
    // A LinkConfig says nothing of what the link is, so it merges into any other kind.
    const kind = old.kind === 'LinkConfig' && !given ? added.kind : old.kind;
    const clashes: string[] = [];
    const wanted: TypedDocument = { ...added, kind: added.kind === 'LinkConfig' ? kind : added.kind };
    const base: TypedDocument = { ...old, kind };
    // A static name is what the author asked for; `auto: stable` is only what talosctl generates.
    if (kind === 'HostnameConfig' && !added.hostname) return old;
    if (kind === 'HostnameConfig') base.auto = 'off';
    if (given?.mtu && added.mtu && given.mtu !== added.mtu) {
      move.note(move.path, `its mtu is left out, since the ${kind} for this link already overrides it`);
      wanted.mtu = given.mtu;
    }
    const merged = combine(base, wanted, kind !== 'ResolverConfig', clashes) as TypedDocument;
    // On the node, such a document resets the legacy options that it omits, so joining the two would bring them back.
    if (given && ['bondMode', 'stp', 'privateKey'].some((key) => key in added)) {
      move.block(move.path, `a ${given.kind} already defines this link; keep one of the two`);
    } else if (clashes.length > 0) {
      const other = given ? `the ${given.kind} in this file` : `another entry that goes into the same ${kind}`;
      move.block(move.path, `it disagrees on ${clashes.join(' and ')} with ${other}; keep one of the two`);
    }
    return merged;
  }
}
