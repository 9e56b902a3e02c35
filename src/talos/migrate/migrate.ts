import { formatPath, samePath, stringAt, type JsonObject, type Path } from '../../lib/json.js';
import { printablePath } from '../unknown.js';
import { countNewlines } from '../../lib/text.js';
import { splicesFor } from '../../lib/yaml/rewrite.js';
import { applySplices, shifted } from '../../lib/yaml/splice.js';
import { ConfigFailure } from '../config.js';
import { uniqueKeyOf } from '../schema/documents.js';
import { Documents } from './documents.js';
import { sortDocuments } from './input.js';
import { moveInterfaces, type NetworkContext } from './interfaces.js';
import { NETWORK_PATH, readLegacy, type Legacy } from './legacy.js';
import { BadField, Move, type FieldNote } from './move.js';
import { moveHostname, moveHosts, moveResolver } from './names.js';
import { legacySplices } from './output.js';

export interface Message {
  /** Of the input. */
  line: number;
  path: string;
  text: string;
}

export interface Migration {
  text: string;
  /** What is still in the legacy form, and why. */
  unmigrated: Message[];
  /** What the reader should check about the fields that moved. */
  notes: Message[];
}

function planMoves(legacy: Legacy, documents: Documents, context: NetworkContext): Move[] {
  const { network, directives } = legacy;
  if (directives.some((path) => samePath(path, NETWORK_PATH))) return [new Move([NETWORK_PATH], directives)];
  // A list with no entries goes as it is, unless it is a deletion.
  const others = (['interfaces', 'extraHostEntries'] as const)
    .filter((name) => legacy.has([...NETWORK_PATH, name]) && !network[name]?.length)
    .map((name) => new Move([[...NETWORK_PATH, name]], directives));
  const kubespanPath = [...NETWORK_PATH, 'kubespan'];
  if (network.kubespan ?? directives.some((path) => samePath(path, kubespanPath))) {
    const kubespan = new Move([kubespanPath], []);
    kubespan.block(kubespanPath, 'Talos 1.12 has no document for it');
    others.push(kubespan);
  }

  const isPatch = !legacy.has(['machine', 'token']);
  const names = [...moveHostname(legacy, isPatch), ...moveResolver(legacy), ...moveHosts(legacy)];
  for (const move of names) documents.accept([move]);
  return [...names, ...moveInterfaces(legacy, documents, context), ...others];
}

/** Names every field of a blocked move, whichever of them is the cause. */
function reasonsToStay({ blockers, fields }: Move): FieldNote[] {
  const [cause] = blockers;
  if (!cause) return [];
  const isNamed = (path: Path): boolean =>
    blockers.some((blocker) => formatPath(blocker.path).startsWith(formatPath(path)));
  const text = `it can move only together with ${formatPath(cause.path)}`;
  return [...blockers, ...fields.filter((path) => !isNamed(path)).map((path) => ({ path, text }))];
}

/** Translates legacy `machine.network` into Talos 1.12 documents. Throws an InputError or a ConfigFailure. */
export function migrate(text: string, { allLinksNamed = false } = {}): Migration {
  const { legacy, typed, deletionsEnd = 0 } = sortDocuments(text);
  if (!legacy) return { text, unmigrated: [], notes: [] };
  const { document, start } = legacy;
  const lineOf = (path: Path): number => countNewlines(text, start + document.locate(path).offset) + 1;
  try {
    const given = typed.map(({ value }) => value);
    const documents = new Documents(given);
    const isWorker = /^(worker|join)$/.test(stringAt(document.value, 'machine', 'type') ?? '');
    const moves = planMoves(readLegacy(document.value as JsonObject), documents, {
      typed: given,
      isWorker,
      allLinksNamed,
    });
    const made = moves.filter(({ blockers }) => blockers.length === 0);

    const splices = typed.flatMap((placed) => {
      const wanted = documents.current.get(uniqueKeyOf(placed.value)) ?? placed.value;
      if (given.includes(wanted)) return [];
      return splicesFor(placed.document, wanted).map((splice) => shifted(splice, placed.start));
    });
    if (made.length > 0) {
      const known = new Set(given.map(uniqueKeyOf));
      const added = [...documents.current].filter(([identity]) => !known.has(identity)).map(([, value]) => value);
      const end = start + document.text.length;
      const deletion =
        deletionsEnd > end ? { end: deletionsEnd, endsLine: text[deletionsEnd - 1] === '\n' } : undefined;
      const source = { document, text: text.slice(start, end), start, deletion };
      splices.push(...legacySplices(source, made, added, text.includes('\r\n') ? '\r\n' : '\n'));
    }

    const messages = (remarks: FieldNote[]): Message[] =>
      remarks
        .map(({ path, text }) => ({ line: lineOf(path), path: printablePath(path), text }))
        .sort((left, right) => left.line - right.line);
    return {
      text: applySplices(text, splices),
      unmigrated: messages(moves.flatMap(reasonsToStay)),
      notes: messages(made.flatMap(({ notes }) => notes)),
    };
  } catch (error) {
    if (!(error instanceof BadField)) throw error;
    throw new ConfigFailure('invalid', `line ${lineOf(error.path)}: ${error.message}`);
  }
}
