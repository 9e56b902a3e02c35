import {
  forEachChild,
  parse,
  type Command,
  type Function as ShellFunction,
  type HereDoc,
  type SyntaxNode,
} from 'unbash';
import { groupBy } from '../../lib/collections.js';
import { budget, LIMITS } from '../../lib/limits.js';
import { Functions } from './functions.js';
import { programOf } from './programs.js';

const DECLARATIONS = new Set(['export', 'readonly', 'local', 'declare', 'typeset']);
const LOCAL_DECLARATIONS = new Set(['local', 'declare', 'typeset']);
const SETS_ITS_OPERANDS = new Set(['read', 'unset', 'getopts', 'mapfile', 'readarray', 'let']);

/** Work is counted in steps. Going from a node to its parent is one, and indexing a node is this many. */
const STEPS_PER_NODE = 50;

/** A script's text and its syntax tree. Neither ever changes, so any number of readers may share one. */
export interface ParsedScript {
  readonly text: string;
  readonly root: SyntaxNode;
}

export function parseScript(text: string): ParsedScript {
  return { text, root: parse(text) };
}

/** The node and all that it holds. */
export function descendants(node: SyntaxNode): SyntaxNode[] {
  const nodes = [node];
  for (const each of nodes) forEachChild(each, (child) => void nodes.push(child));
  return nodes;
}

/** The variable that a node reads, whatever it then does with the value. */
export function variableRead(node: SyntaxNode): string | undefined {
  if (node.type === 'SimpleExpansion') return node.text.slice(1);
  if (node.type === 'ParameterExpansion') return node.parameter;
  return node.type === 'ArithmeticWord' ? /^\$?([A-Za-z_]\w*)$/.exec(node.value)?.[1] : undefined;
}

function variablesWritten(node: SyntaxNode): string[] {
  const names = (texts: readonly string[]): string[] => texts.flatMap((text) => /^[A-Za-z_]\w*/.exec(text) ?? []);
  switch (node.type) {
    case 'Assignment':
      return [node.name];
    case 'For':
    case 'Select':
      return [node.name.value];
    case 'ParameterExpansion':
      return node.operation?.type === 'Default' && node.operation.operator.endsWith('=') ? [node.parameter] : [];
    case 'ArithmeticBinary':
      return /^(?![<>=!]=$).*=$/.test(node.operator) ? [variableRead(node.left) ?? ''] : [];
    case 'ArithmeticUnary':
      return /^(\+\+|--)$/.test(node.operator) ? [variableRead(node.operand) ?? ''] : [];
    case 'Command': {
      const program = programOf(node);
      const words = node.args.flatMap((word) => (word.type === 'Word' ? [word.value] : []));
      if (program === 'printf') return words[0] === '-v' ? names(words.slice(1, 2)) : [];
      if (program === 'eval' || DECLARATIONS.has(program)) return names(words.filter((word) => word.includes('=')));
      return SETS_ITS_OPERANDS.has(program) ? names(words) : [];
    }
    default:
      return [];
  }
}

/** Answers questions about a script, which is never run. Each instance has its own caches and its own step budget. */
export class Shell {
  readonly text: string;
  readonly nodes: SyntaxNode[] = [];
  readonly commands: Command[];
  readonly heredocs: HereDoc[];
  /** Where the first syntax error is. */
  errorAt: number | undefined;
  /** With Bash's `lastpipe`, the last stage of a pipeline runs in this shell, and what it writes is kept. */
  readonly keepsLastStage: boolean;
  private readonly parents = new Map<SyntaxNode, SyntaxNode>();
  private readonly writes: Map<string, SyntaxNode[]>;
  private readonly reads: Map<string | undefined, SyntaxNode[]>;
  /** The `local` commands of each function. */
  private readonly declarations: Map<SyntaxNode | undefined, Command[]>;
  /** What `runsBefore` has answered, by the function around the site and by the command. */
  private readonly before = new Map<ShellFunction, Map<SyntaxNode, boolean>>();
  readonly functions: Functions;

  constructor(
    readonly parsed: ParsedScript,
    /** Counts steps, and throws when there have been too many. */
    readonly spend = budget(LIMITS.scriptSteps, `a Job's script takes more than ${LIMITS.scriptSteps} steps to follow`),
  ) {
    this.text = parsed.text;
    const enter = (node: SyntaxNode): void => {
      if (node.type === 'Script') this.errorAt ??= node.errors?.[0]?.pos;
      // The parser reads backticks with escapes from a copy, so the positions inside them are not this script's.
      if (node.type === 'Script' && node.source !== undefined) return;
      this.spend(STEPS_PER_NODE);
      this.nodes.push(node);
      forEachChild(node, (child) => {
        this.parents.set(child, node);
        enter(child);
      });
    };
    enter(parsed.root);
    this.commands = this.nodes.filter((node) => node.type === 'Command');
    this.heredocs = this.nodes.filter((node) => node.type === 'HereDoc');
    const written = this.nodes.flatMap((node) => variablesWritten(node).map((name) => ({ name, node })));
    this.writes = new Map(
      [...groupBy(written, ({ name }) => name)].map(([name, writes]) => [name, writes.map(({ node }) => node)]),
    );
    this.reads = groupBy(this.nodes, variableRead);
    this.keepsLastStage = this.text.includes('lastpipe');
    const declarations = this.commands.filter(
      (command) => LOCAL_DECLARATIONS.has(programOf(command)) && !command.args.some((word) => /^-\w*g/.test(word.text)),
    );
    this.declarations = groupBy(declarations, (command) => this.functionAround(command));
    this.functions = new Functions(this);
  }

  writesOf(name: string): SyntaxNode[] {
    return this.writes.get(name) ?? [];
  }

  readsOf(name: string): SyntaxNode[] {
    return this.reads.get(name) ?? [];
  }

  /** Whether `write` sets a variable that ends with its function. */
  isLocal(write: SyntaxNode, name: string): boolean {
    const around = this.functionAround(write);
    return (around ? (this.declarations.get(around) ?? []) : []).some(
      (command) =>
        command.args.some(({ text }) => text.split('=')[0] === name) &&
        (command === write || command === this.parentOf(write) || this.runsBefore(command, write)),
    );
  }

  /** What supplies a node's standard input: redirections, or earlier stages of a pipeline. */
  feedersOf(node: SyntaxNode): SyntaxNode[] {
    for (const each of this.ancestry(node)) {
      const redirects = each.type === 'Command' || each.type === 'Redirected' ? each.redirects : [];
      const inputs = redirects.filter(({ operator }) => operator.startsWith('<'));
      // A command's redirections do not feed the substitutions in its own words.
      if (inputs.length > 0 && (each === node || each.type === 'Redirected')) return inputs;
      const parent = this.parentOf(each);
      const earlier = parent?.type === 'Pipeline' ? parent.commands.filter(({ pos }) => pos < each.pos) : [];
      this.spend(earlier.length);
      if (earlier.length > 0) return earlier;
    }
    return [];
  }

  parentOf(node: SyntaxNode | undefined): SyntaxNode | undefined {
    this.spend(1);
    return node && this.parents.get(node);
  }

  /** The node and all that hold it, innermost first. */
  ancestry(node: SyntaxNode): SyntaxNode[] {
    const chain = [node];
    for (let parent = this.parentOf(node); parent; parent = this.parentOf(parent)) chain.push(parent);
    return chain;
  }

  functionAround(node: SyntaxNode): ShellFunction | undefined {
    let each: SyntaxNode | undefined = node;
    while (each && each.type !== 'Function') each = this.parentOf(each);
    return each;
  }

  /** `NAME=value`, as a command of its own or after `export` and its like. */
  isPlainAssignment(node: SyntaxNode): boolean {
    const command = this.parentOf(node);
    if (node.type !== 'Assignment' || node.append || node.index || command?.type !== 'Command') return false;
    return (
      !command.name || (DECLARATIONS.has(programOf(command)) && command.args.every(({ text }) => !text.startsWith('-')))
    );
  }

  /** Whether `command` has certainly run, in the same shell, by the time that `site` is reached. */
  runsBefore(command: SyntaxNode, site: SyntaxNode, seen = new Set<SyntaxNode>()): boolean {
    const chain = this.ancestry(site);
    const follows = (item: SyntaxNode): boolean => {
      const list = this.parentOf(item);
      const sibling = list && chain[chain.indexOf(list) - 1];
      return sibling !== undefined && sibling.pos > item.pos;
    };
    const parent = this.parentOf(command);
    if (parent?.type === 'AndOr' && parent.operators.every((operator) => operator === '&&') && follows(command))
      return true;
    const statement = parent?.type === 'AndOr' && parent.commands[0] === command ? this.parentOf(parent) : parent;
    if (statement?.type === 'Statement' && !statement.background && follows(statement)) return true;

    // Otherwise it must have run before every call of the function that holds the site.
    const around = this.functionAround(site);
    if (!around) return false;
    if (seen.has(around)) return true;
    // Only the outermost answer is kept: an inner one takes the functions in `seen` on trust.
    const answers = seen.size === 0 ? (this.before.get(around) ?? new Map<SyntaxNode, boolean>()) : undefined;
    seen.add(around);
    const calls = this.functions.callsOf(around);
    const answer =
      answers?.get(command) ?? (calls.length > 0 && calls.every((call) => this.runsBefore(command, call, seen)));
    if (answers) this.before.set(around, answers.set(command, answer));
    return answer;
  }
}
