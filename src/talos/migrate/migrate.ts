import { formatPath, type Path } from '../../base/json.js';
import { countNewlines } from '../../base/text.js';
import { splicesFor } from '../../yaml/rewrite.js';
import { applySplices } from '../../yaml/splice.js';
import { ConfigFailure } from '../config.js';
import { Documents, identityOf } from './documents.js';
import { readInput } from './input.js';
import { moveInterfaces, type Setting } from './interfaces.js';
import { checkKeys } from './legacy.js';
import { Move, type Remark } from './move.js';
import { moveHost, moveHostname, moveResolver } from './names.js';
import { legacySplices } from './output.js';
import { isNull, readTree, Refusal, refuse, treeAt, type Tree } from './tree.js';

export interface Message {
  /** Of the input. */
  line: number;
  path: string;
  text: string;
}

export interface Migration {
  text: string;
  /** What is still in the legacy form, and why. */
  stays: Message[];
  /** What the reader should check about the fields that moved. */
  notes: Message[];
}

const NETWORK_KEYS = [
  'hostname',
  'interfaces',
  'nameservers',
  'searchDomains',
  'disableSearchDomain',
  'extraHostEntries',
  'kubespan',
];

function planMoves(root: Tree, network: Tree, documents: Documents, setting: Setting): Move[] {
  checkKeys(network, NETWORK_KEYS);
  const others: Move[] = [];
  const whole = (field: Tree): Move => {
    const move = new Move(field.path, [field]);
    others.push(move);
    return move;
  };
  if (network.fields?.has('$patch')) {
    whole(network).holdDirectives([network.path]);
    return others;
  }
  const itemsOf = (name: string): Tree[] => {
    const field = treeAt(network, name);
    if (!field || field.items?.length) return field?.items ?? [];
    if (field.fields?.has('$patch')) whole(field).holdDirectives([field.path]);
    else if (field.items || isNull(field)) whole(field);
    else throw refuse(field, 'must be a list');
    return [];
  };
  const kubespan = treeAt(network, 'kubespan');
  if (kubespan && !isNull(kubespan)) whole(kubespan).hold(kubespan.path, 'Talos 1.12 has no document for it');

  const isPatch = !treeAt(root, 'machine', 'token');
  const names = [
    ...moveHostname(network, treeAt(root, 'machine', 'features', 'stableHostname'), isPatch),
    ...moveResolver(network),
    ...itemsOf('extraHostEntries').map(moveHost),
  ];
  for (const move of names) documents.accept([move]);
  return [...names, ...moveInterfaces(itemsOf('interfaces'), documents, setting), ...others];
}

/** Every field of a move that stays is named, whichever of them is the cause. */
function reasonsToStay({ obstacles, fields }: Move): Remark[] {
  const [cause] = obstacles;
  if (!cause) return [];
  const isNamed = (path: Path): boolean =>
    obstacles.some((obstacle) => formatPath(obstacle.path).startsWith(formatPath(path)));
  const text = `it can move only together with ${formatPath(cause.path)}`;
  return [...obstacles, ...fields.filter(({ path }) => !isNamed(path)).map(({ path }) => ({ path, text }))];
}

/** Translates legacy `machine.network` into Talos 1.12 documents. Throws an InputError or a ConfigFailure. */
export function migrate(text: string, { allLinksNamed = false } = {}): Migration {
  let start = 0;
  const lineAt = (offset: number): number => countNewlines(text, start + offset) + 1;
  try {
    const { legacy, typed, deletionsEnd = 0 } = readInput(text);
    if (!legacy) return { text, stays: [], notes: [] };
    const { document } = legacy;
    start = legacy.start;
    const { root, aliases } = readTree(document);
    const machine = treeAt(root, 'machine');
    if (machine && !machine.fields && !isNull(machine)) throw refuse(machine, 'must be a mapping');
    const network = treeAt(machine, 'network');
    if (!network) return { text, stays: [], notes: [] };

    const given = typed.map(({ value }) => value);
    const documents = new Documents(given);
    const isWorker = /^(worker|join)$/.test(treeAt(machine, 'type')?.text ?? '');
    const moves = planMoves(root, network, documents, { typed: given, isWorker, allLinksNamed });
    const made = moves.filter(({ obstacles }) => obstacles.length === 0);

    const splices = typed.flatMap((placed) => {
      const wanted = documents.current.get(identityOf(placed.value)) ?? placed.value;
      if (given.includes(wanted)) return [];
      return splicesFor(placed.document, wanted).map((splice) => ({
        ...splice,
        start: placed.start + splice.start,
        end: placed.start + splice.end,
      }));
    });
    if (made.length > 0) {
      const known = new Set(given.map(identityOf));
      const added = [...documents.current].filter(([identity]) => !known.has(identity)).map(([, value]) => value);
      const end = start + document.text.length;
      const deletion =
        deletionsEnd > end ? { end: deletionsEnd, endsLine: text[deletionsEnd - 1] === '\n' } : undefined;
      const source = { document, text: text.slice(start, end), start, deletion, root, aliases };
      splices.push(...legacySplices(source, made, added, text.includes('\r\n') ? '\r\n' : '\n'));
    }

    const messages = (remarks: Remark[]): Message[] =>
      remarks
        .map(({ path, text }) => ({ line: lineAt(document.locate(path).offset), path: formatPath(path), text }))
        .sort((left, right) => left.line - right.line);
    return {
      text: applySplices(text, splices),
      stays: messages(moves.flatMap(reasonsToStay)),
      notes: messages(made.flatMap(({ notes }) => notes)),
    };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new ConfigFailure('invalid', `line ${lineAt(error.offset)}: ${error.message}`);
  }
}
