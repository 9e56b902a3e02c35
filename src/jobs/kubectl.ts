import type { Command, Word } from 'unbash';
import { shellWord } from '../base/text.js';
import type { ContainerText } from './values/containers.js';
import { programOf } from './values/programs.js';
import { hasToken, token, tokensToPlaceholders } from '../base/tokens.js';
import type { Variables } from './values/variables.js';

/** A replacement in the expanded form of a container's text. */
export interface TextEdit {
  host: ContainerText;
  start: number;
  end: number;
  text: string;
}

/** One argument as kubectl receives it. */
export interface Field {
  text: string;
  word?: Word;
  /** The edit that makes this argument `text`; undefined when it cannot be changed alone. */
  replace(text: string): TextEdit | undefined;
}

export interface NamedObject {
  /** As written, in lower case: `talosconfigtemplates.bootstrap.cluster.x-k8s.io`, say. */
  types: string[];
  /** Ends the field's text. */
  name: string;
  field: Field;
}

export interface KubectlCall {
  host: ContainerText;
  command?: Command;
  verb: string;
  /** By long name; a switch holds "true". */
  flags: Map<string, string>;
  /** The types that it is about, whether or not it names an object. */
  types: string[];
  objects: NamedObject[];
  /** What follows `--` is another command, which is not read. */
  runsProgram: boolean;
}

const SHORT_FLAGS: Record<string, string> = {
  n: 'namespace',
  f: 'filename',
  o: 'output',
  l: 'selector',
  p: 'patch',
  s: 'server',
  k: 'kustomize',
  L: 'label-columns',
  v: 'v',
};
const VALUE_FLAGS = new Set([
  ...Object.values(SHORT_FLAGS),
  ...`as as-group as-uid cache-dir certificate-authority chunk-size client-certificate client-key cluster context
    field-manager field-selector for grace-period kubeconfig patch-file raw request-timeout resource-version sort-by
    subresource template timeout tls-server-name token type user`.split(/\s+/),
]);

const VERBS = new Set('annotate apply auth create delete describe edit get label patch replace wait'.split(' '));
const RUNS_PROGRAM = new Set(['exec', 'run', 'debug', 'create']);

export function readKubectl(host: ContainerText, fields: readonly Field[], command?: Command): KubectlCall {
  const flags = new Map<string, string>();
  const operands: Field[] = [];
  const selectors: Field[] = [];
  const rest = [...fields];
  for (let field = rest.shift(); field && field.text !== '--'; field = rest.shift()) {
    const [, long, short, inline] = /^(?:--([^=]+)|-([^-]))(?:=?(.+))?$/s.exec(field.text) ?? [];
    const name = long ?? (short && (SHORT_FLAGS[short] ?? short));
    if (!name) {
      operands.push(field);
      continue;
    }
    const holder = inline === undefined && VALUE_FLAGS.has(name) ? rest.shift() : field;
    flags.set(name, holder === field ? (inline ?? 'true') : (holder?.text ?? ''));
    if (name === 'field-selector' && holder) selectors.push(holder);
  }

  // What only the running script knows, before the verb, is flags: they may choose any namespace.
  const verbAt = operands.findIndex(({ text }) => !hasToken(text));
  const [unknownFlags] = VERBS.has(operands[verbAt]?.text ?? '') ? operands.splice(0, verbAt) : [];
  if (unknownFlags && !flags.has('namespace')) flags.set('namespace', unknownFlags.text);

  const verb = operands.shift()?.text ?? '';
  const runsProgram = rest.length > 0 && RUNS_PROGRAM.has(verb);
  if (!runsProgram) operands.push(...rest);
  if (verb === 'auth') operands.splice(0, 2);
  const typesIn = (text: string): string[] => text.toLowerCase().split(',');
  const types = operands[0] && !operands[0].text.includes('/') ? typesIn(operands.shift()?.text ?? '') : [];
  const objects = operands.flatMap((field) => {
    const [type, name] = field.text.split('/');
    if (type === undefined || field.text.includes('=')) return [];
    if (types.length > 0) return name === undefined ? [{ field, types, name: type }] : [];
    return name === undefined ? [] : [{ field, types: typesIn(type), name }];
  });
  const selected = selectors.flatMap((field) => {
    const name = /metadata\.name(?:==?|!=)([^,]+)$/.exec(field.text)?.[1];
    return name === undefined ? [] : [{ field, types, name }];
  });
  return { host, command, verb, flags, types, objects: [...objects, ...selected], runsProgram };
}

export function isKubectl({ text }: Field): boolean {
  return /(^|\/)kubectl$/.test(text) || (hasToken(text) && /^\0(\$\{)?\w*kubectl/i.test(tokensToPlaceholders(text)));
}

function fieldsOf(host: ContainerText, word: Word, variables: Variables): Field[] {
  const texts = [''];
  for (const { text, splits } of variables.piecesOf(word)) {
    const [first = '', ...others] = splits ? text.split(/[ \t\n]+/) : [text];
    texts.push((texts.pop() ?? '') + first, ...others);
  }
  const kept = texts.filter((text) => text !== '' || /^["']/.test(word.text));
  return kept.map((text, index) => ({
    text,
    word,
    replace(changed) {
      if (kept.some(hasToken)) return undefined;
      const written = kept.with(index, changed).map(shellWord).join(' ');
      const keepsQuotes = written === changed && /^".*"$/s.test(word.text);
      return { host, start: word.pos, end: word.end, text: keepsQuotes ? `"${written}"` : written };
    },
  }));
}

/** Finds kubectl also behind `timeout`, a variable, or functions that pass `"$@"` on. */
export function kubectlCalls(host: ContainerText, variables: Variables): KubectlCall[] {
  const { shell } = variables;
  const fieldsIn = ({ name, args }: Command): Field[] =>
    [name, ...args].flatMap((word) => (word?.type === 'Word' ? fieldsOf(host, word, variables) : []));
  const argumentsOf = (command: Command): Field[] | undefined => {
    if (['echo', 'printf'].includes(programOf(command))) return undefined;
    const fields = fieldsIn(command);
    const start = fields.findIndex(isKubectl);
    return start < 0 ? undefined : fields.slice(start + 1);
  };

  const isRest = ({ text }: Field): boolean => text === token('@');
  const wrappers = new Map<string, Field[]>();
  const direct = new Map(shell.commands.map((command) => [command, argumentsOf(command)]));
  const resolved = (command: Command): Field[] | undefined =>
    wrappers.get(programOf(command))?.flatMap((field) => (isRest(field) ? fieldsIn(command).slice(1) : [field])) ??
    direct.get(command);
  // A wrapper's calls join the queue, since each may stand in a further wrapper.
  const queue = [...shell.commands];
  for (const command of queue) {
    const fields = resolved(command);
    const wrapper = fields?.some(isRest) && shell.functionAround(command);
    if (!fields || !wrapper || wrappers.has(wrapper.name.value)) continue;
    wrappers.set(wrapper.name.value, fields);
    queue.push(...shell.functions.callsOf(wrapper));
  }
  return shell.commands.flatMap((command) => {
    const fields = resolved(command);
    return fields && !fields.some(isRest) ? [readKubectl(host, fields, command)] : [];
  });
}
