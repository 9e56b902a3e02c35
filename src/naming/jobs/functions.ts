import type { Command, Function as ShellFunction, SyntaxNode } from 'unbash';
import { groupBy, lazy } from '../../lib/collections.js';
import { programOf } from './programs.js';
import type { Shell } from './shell.js';

const BETWEEN_NAMES = /[^\w.:-]+/;

/**
 * A script's functions, and who calls them.
 * A "runner" is a function that runs its arguments, such as `retry() { "$@" || "$@"; }`, so `retry f` is a call of f.
 */
export class Functions {
  private readonly definitions: Map<string, ShellFunction[]>;
  private readonly calls: Map<string, Command[]>;
  /** Words that may be run as a command at a time that the script does not show. */
  private readonly indirect: Set<string>;
  /** The words in the actions of exit traps. */
  private readonly atExit: Set<string>;
  /** Whether any command is taken from a variable. */
  private readonly runsValues: boolean;
  private readonly words = lazy(() => new Set(this.shell.text.split(BETWEEN_NAMES)));
  private readonly callers = new Map<ShellFunction, Set<ShellFunction>>();

  constructor(private readonly shell: Shell) {
    const { nodes, commands } = shell;
    this.definitions = groupBy(
      nodes.filter((node) => node.type === 'Function'),
      ({ name }) => name.value,
    );
    this.calls = groupBy(commands, programOf);
    this.runsValues = commands.some((command) => this.runsValue(command));

    const runners = new Set(
      commands.filter((command) => this.runsValue(command)).flatMap((each) => this.nameAround(each)),
    );
    // A function that passes a variable on to a runner is one too.
    for (const runner of runners) {
      const passing = (this.calls.get(runner) ?? []).filter(({ args }) => args.some(({ text }) => text.includes('$')));
      for (const name of passing.flatMap((call) => this.nameAround(call))) runners.add(name);
    }
    for (const command of commands.filter((each) => runners.has(programOf(each)))) {
      for (const { text } of command.args.filter((word) => this.named(word.text))) {
        const calls = this.calls.get(text) ?? [];
        calls.push(command);
        this.calls.set(text, calls);
      }
    }
    const exitTraps = commands.filter((command) => this.isExitTrap(command));
    this.atExit = new Set(exitTraps.flatMap(({ args }) => args[0]?.text.split(BETWEEN_NAMES) ?? []));
    this.indirect = new Set(
      nodes.flatMap((node) =>
        node.type === 'Word' && this.mayRun(node, runners) ? node.value.split(BETWEEN_NAMES) : [],
      ),
    );
  }

  named(name: string): ShellFunction | undefined {
    return this.definitions.get(name)?.[0];
  }

  /** The commands that call a function, or hand it to a runner. */
  callsOf({ name }: ShellFunction): Command[] {
    return this.calls.get(name.value) ?? [];
  }

  /** The function itself, its callers, their callers, and so on. */
  callersOf(definition: ShellFunction): Set<ShellFunction> {
    const known = this.callers.get(definition);
    if (known) return known;
    const callers = new Set([definition]);
    for (const each of callers) {
      for (const caller of this.callsOf(each).flatMap((call) => this.shell.functionAround(call) ?? []))
        callers.add(caller);
    }
    this.callers.set(definition, callers);
    return callers;
  }

  /** Whether it may also run at a time that its calls do not show: from a trap, `eval` or a variable. */
  isCalledIndirectly({ name }: ShellFunction): boolean {
    return this.indirect.has(name.value);
  }

  /** Whether the name is a word of this script, which may then call another script's function of that name. */
  isNamed(name: string): boolean {
    return this.words().has(name);
  }

  runsAtExit(definition: ShellFunction): boolean {
    return [...this.callersOf(definition)].some(({ name }) => this.atExit.has(name.value));
  }

  /** Whether `command` sets a trap that runs only as the script ends, as `trap f EXIT` does. */
  private isExitTrap(command: Command): boolean {
    return (
      programOf(command) === 'trap' &&
      command.args.slice(1).every(({ text }) => /^(0|(SIG)?(EXIT|INT|TERM|HUP|QUIT))$/.test(text))
    );
  }

  private nameAround(node: SyntaxNode): string[] {
    const around = this.shell.functionAround(node);
    return around ? [around.name.value] : [];
  }

  /** Whether the command to run is itself a value, as in `$step` or `eval`. `$KUBECTL` is taken to be kubectl. */
  private runsValue(command: Command): boolean {
    const text = command.name?.text ?? '';
    return ['eval', 'time'].includes(text) || (text.includes('$') && !/kubectl/i.test(text));
  }

  /** Whether a word may later be run as a command, as `f` may in `trap f ERR` or in `step=f; $step`. */
  private mayRun(word: SyntaxNode & { type: 'Word' }, runners: ReadonlySet<string>): boolean {
    const parent = this.shell.parentOf(word);
    if (parent?.type !== 'Command') return parent?.type !== 'Function' && this.runsValues;
    if (parent.name === word || this.isExitTrap(parent)) return false;
    const program = programOf(parent);
    return (
      ['trap', 'export'].includes(program) || this.runsValue(parent) || (runners.has(program) && !this.named(word.text))
    );
  }
}
