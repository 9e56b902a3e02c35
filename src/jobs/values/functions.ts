import type { Command, Function as ShellFunction, SyntaxNode } from 'unbash';
import { groupBy, lazy } from '../../base/collections.js';
import { programOf } from './programs.js';
import type { Shell } from './shell.js';

const BETWEEN_NAMES = /[^\w.:-]+/;

/** A script's functions, and who calls them. */
export class Functions {
  private readonly definitions: Map<string, ShellFunction[]>;
  private readonly calls: Map<string, Command[]>;
  private readonly indirect: Set<string>;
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

    // Functions that run their arguments, as `retry` does, and those that pass theirs on to such a one.
    const runners = new Set(
      commands.filter((command) => this.runsValue(command)).flatMap((each) => this.nameAround(each)),
    );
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

  /** Includes commands that hand the function to another, as `retry apply` does. */
  callsOf({ name }: ShellFunction): Command[] {
    return this.calls.get(name.value) ?? [];
  }

  /** The function, and all that may be running while it does. */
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

  /** Whether this script may call a function of that name, which another defines. */
  isNamed(name: string): boolean {
    return this.words().has(name);
  }

  runsAtExit(definition: ShellFunction): boolean {
    return [...this.callersOf(definition)].some(({ name }) => this.atExit.has(name.value));
  }

  /** A trap that ends the script runs after all else. */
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

  private runsValue(command: Command): boolean {
    const text = command.name?.text ?? '';
    return ['eval', 'time'].includes(text) || (text.includes('$') && !/kubectl/i.test(text));
  }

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
