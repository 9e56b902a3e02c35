import type { Command, Word } from 'unbash';
import { shellWord } from '../../lib/text.js';
import type { ContainerText } from './containers.js';
import { programOf } from './programs.js';
import { hasToken, token, tokensToPlaceholders } from '../../lib/tokens.js';
import type { Variables } from './variables.js';

/** A replacement in a container's text. Its offsets count in the text as Kubernetes has expanded it. */
export interface TextEdit {
  host: ContainerText;
  start: number;
  end: number;
  text: string;
}

/** One argument as kubectl receives it. */
export interface KubectlArgument {
  text: string;
  word?: Word;
  /** The edit that makes this argument `text`; undefined when it cannot be changed alone. */
  replace(text: string): TextEdit | undefined;
}

/** An object that a kubectl command names, as `get job a` and `get job/a` do. */
export interface NamedObject {
  /** As written, in lower case: `talosconfigtemplates.bootstrap.cluster.x-k8s.io`, say. */
  types: string[];
  /** The last part of the argument's text. */
  name: string;
  argument: KubectlArgument;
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
  /** Whether another command follows `--`, as with `kubectl exec`. That one is not read. */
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

/** Reads the arguments that follow the word `kubectl`. */
export function readKubectl(host: ContainerText, args: readonly KubectlArgument[], command?: Command): KubectlCall {
  const flags = new Map<string, string>();
  const operands: KubectlArgument[] = [];
  const selectors: KubectlArgument[] = [];
  const rest = [...args];
  for (let argument = rest.shift(); argument && argument.text !== '--'; argument = rest.shift()) {
    const [, long, short, inline] = /^(?:--([^=]+)|-([^-]))(?:=?(.+))?$/s.exec(argument.text) ?? [];
    const name = long ?? (short && (SHORT_FLAGS[short] ?? short));
    if (!name) {
      operands.push(argument);
      continue;
    }
    const holder = inline === undefined && VALUE_FLAGS.has(name) ? rest.shift() : argument;
    flags.set(name, holder === argument ? (inline ?? 'true') : (holder?.text ?? ''));
    if (name === 'field-selector' && holder) selectors.push(holder);
  }

  // In `kubectl $FLAGS get`, the unknown words before the verb must be flags, which may choose any namespace.
  const verbAt = operands.findIndex(({ text }) => !hasToken(text));
  const [unknownFlags] = VERBS.has(operands[verbAt]?.text ?? '') ? operands.splice(0, verbAt) : [];
  if (unknownFlags && !flags.has('namespace')) flags.set('namespace', unknownFlags.text);

  const verb = operands.shift()?.text ?? '';
  const runsProgram = rest.length > 0 && RUNS_PROGRAM.has(verb);
  if (!runsProgram) operands.push(...rest);
  // In `auth can-i VERB TYPE`, the type comes two words later.
  if (verb === 'auth') operands.splice(0, 2);
  const typesIn = (text: string): string[] => text.toLowerCase().split(',');
  const types = operands[0] && !operands[0].text.includes('/') ? typesIn(operands.shift()?.text ?? '') : [];
  const objects = operands.flatMap((argument) => {
    const [type, name] = argument.text.split('/');
    if (type === undefined || argument.text.includes('=')) return [];
    if (types.length > 0) return name === undefined ? [{ argument, types, name: type }] : [];
    return name === undefined ? [] : [{ argument, types: typesIn(type), name }];
  });
  const selected = selectors.flatMap((argument) => {
    const name = /metadata\.name(?:==?|!=)([^,]+)$/.exec(argument.text)?.[1];
    return name === undefined ? [] : [{ argument, types, name }];
  });
  return { host, command, verb, flags, types, objects: [...objects, ...selected], runsProgram };
}

export function isKubectl({ text }: KubectlArgument): boolean {
  return /(^|\/)kubectl$/.test(text) || (hasToken(text) && /^\0(\$\{)?\w*kubectl/i.test(tokensToPlaceholders(text)));
}

/** The arguments that one word becomes once the shell has expanded and split it. */
function argumentsFrom(host: ContainerText, word: Word, variables: Variables): KubectlArgument[] {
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
  const argumentsOf = ({ name, args }: Command): KubectlArgument[] =>
    [name, ...args].flatMap((word) => (word?.type === 'Word' ? argumentsFrom(host, word, variables) : []));
  const afterKubectl = (command: Command): KubectlArgument[] | undefined => {
    if (['echo', 'printf'].includes(programOf(command))) return undefined;
    const args = argumentsOf(command);
    const start = args.findIndex(isKubectl);
    return start < 0 ? undefined : args.slice(start + 1);
  };

  // A wrapper is a function such as `k() { kubectl -n a "$@"; }`. Its callers' arguments take the place of `"$@"`.
  const isRest = ({ text }: KubectlArgument): boolean => text === token('@');
  const wrappers = new Map<string, KubectlArgument[]>();
  const direct = new Map(shell.commands.map((command) => [command, afterKubectl(command)]));
  const resolved = (command: Command): KubectlArgument[] | undefined =>
    wrappers
      .get(programOf(command))
      ?.flatMap((argument) => (isRest(argument) ? argumentsOf(command).slice(1) : [argument])) ?? direct.get(command);
  // A wrapper's calls join the queue, since each may stand in a further wrapper.
  const queue = [...shell.commands];
  for (const command of queue) {
    const args = resolved(command);
    const wrapper = args?.some(isRest) && shell.functionAround(command);
    if (!args || !wrapper || wrappers.has(wrapper.name.value)) continue;
    wrappers.set(wrapper.name.value, args);
    queue.push(...shell.functions.callsOf(wrapper));
  }
  return shell.commands.flatMap((command) => {
    const args = resolved(command);
    return args && !args.some(isRest) ? [readKubectl(host, args, command)] : [];
  });
}
