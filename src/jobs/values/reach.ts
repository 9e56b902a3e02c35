import type { Function as ShellFunction, SyntaxNode } from 'unbash';
import { groupBy } from '../../base/collections.js';
import { programOf } from './programs.js';
import type { Shell } from './shell.js';

/** One way for a node to run: a node outside any function, each call that follows from it, and the node itself. */
type Stack = readonly SyntaxNode[];

const MOST_STACKS = 2000;
const LOOPS = new Set(['While', 'For', 'Select', 'ArithmeticFor']);
const SUBSHELLS = new Set(['Subshell', 'CommandExpansion', 'ProcessSubstitution']);
/** An assignment in front of one of these outlives the command. */
const SPECIAL_BUILTINS = new Set(': . eval exec export readonly set shift source times trap unset'.split(' '));

/** Tells which writes of a variable can reach a use. In doubt, a write can. */
export class Reach {
  private readonly stacks = new Map<ShellFunction, Stack[] | undefined>();
  /** Each variable's writes, by the function that they are local to. */
  private readonly scopes = new Map<string, Map<ShellFunction | undefined, SyntaxNode[]>>();
  private readonly verdicts = new Map<SyntaxNode, Map<SyntaxNode, boolean>>();

  constructor(
    private readonly shell: Shell,
    /** Whether another script may call the function of this name. */
    private readonly isShared: (name: string) => boolean,
  ) {}

  /** The writes of a variable, but for those local to a function that is not running at `site`. */
  *inScope(name: string, site: SyntaxNode): Generator<SyntaxNode> {
    const { shell } = this;
    const scopes =
      this.scopes.get(name) ??
      groupBy(shell.writesOf(name), (write) => (shell.isLocal(write, name) ? shell.functionAround(write) : undefined));
    this.scopes.set(name, scopes);
    const user = shell.functionAround(site);
    for (const scope of [undefined, ...(user ? shell.functions.callersOf(user) : [])]) yield* scopes.get(scope) ?? [];
  }

  /** `write` is one that is in scope. */
  reaches(write: SyntaxNode, name: string, site: SyntaxNode): boolean {
    const { shell } = this;
    const [writer, user] = [shell.functionAround(write), shell.functionAround(site)];
    const isLocal = shell.isLocal(write, name);
    if (user && shell.functions.runsAtExit(user)) return true;
    // To a write that its function does not run, all uses in one function are alike.
    const key = user && !isLocal && !(writer && shell.functions.callersOf(writer).has(user)) ? user : undefined;
    if (!key) return this.compare(write, site, isLocal);
    const verdicts = this.verdicts.get(key) ?? new Map<SyntaxNode, boolean>();
    this.verdicts.set(key, verdicts);
    const verdict = verdicts.get(write) ?? this.compare(write, site, isLocal);
    verdicts.set(write, verdict);
    return verdict;
  }

  private compare(write: SyntaxNode, site: SyntaxNode, isLocal: boolean): boolean {
    const [writes, uses] = [this.stacksOf(write), this.stacksOf(site)];
    if (!writes || !uses || uses.length === 0 || writes.length * uses.length > 10 * MOST_STACKS) return true;
    return writes.some((earlier) => uses.some((later) => this.precedes(earlier, later, isLocal)));
  }

  /** Undefined when they cannot be listed. */
  private stacksOf(node: SyntaxNode): Stack[] | undefined {
    const around = this.shell.functionAround(node);
    if (!around) return [[node]];
    if (!this.stacks.has(around)) {
      // Stands until they are known, in case the function calls itself.
      this.stacks.set(around, undefined);
      if (this.shell.functions.isCalledIndirectly(around) || this.isShared(around.name.value)) return undefined;
      const ways = this.shell.functions.callsOf(around).map((call) => this.stacksOf(call));
      const count = ways.reduce((sum, way) => sum + (way?.length ?? Infinity), 0);
      if (count <= MOST_STACKS)
        this.stacks.set(
          around,
          ways.flatMap((way) => way ?? []),
        );
    }
    return this.stacks.get(around)?.map((stack) => {
      this.shell.spend(stack.length);
      return [...stack, node];
    });
  }

  private precedes(write: Stack, use: Stack, isLocal: boolean): boolean {
    this.shell.spend(write.length);
    const fork = write.findIndex((node, index) => node !== use[index]);
    const [own, other] = [write[fork], use[fork]];
    if (!own || !other) return true;
    if (isLocal && fork < write.length - 1) return false;
    const [ownChain, otherChain] = [this.shell.ancestry(own), this.shell.ancestry(other)];
    const depth = ownChain.findIndex((node) => otherChain.includes(node));
    const common = ownChain[depth];
    // The two stand in different functions, which one command was given to run.
    if (!common || this.shell.functionAround(own) !== this.shell.functionAround(other)) return true;

    const apart = [...ownChain.slice(0, depth), ...write.slice(fork + 1).flatMap((node) => this.shell.ancestry(node))];
    if (apart.some((node) => this.confines(node, write))) return false;
    if ([common, ...(isLocal ? [] : write.slice(0, fork))].some((node) => this.repeats(node, write))) return true;

    const [ownBranch, otherBranch] = [ownChain[depth - 1], otherChain[otherChain.indexOf(common) - 1]];
    // A command's words are expanded before it takes effect.
    if (!ownBranch) return common.type !== 'Assignment' && common.type !== 'Command';
    if (!otherBranch || common.type === 'Redirected') return true;
    if (common.type === 'Command' && common.name) return true;
    const isAlternative =
      (common.type === 'If' && ownBranch === common.then) ||
      (common.type === 'Case' && ownBranch.type === 'CaseItem' && ownBranch.terminator === ';;');
    return !isAlternative && ownBranch.pos < otherBranch.pos;
  }

  /** Whether a write inside `node` is lost when `node` ends. */
  private confines(node: SyntaxNode, write: Stack): boolean {
    const parent = this.shell.parentOf(node);
    if (parent?.type === 'Pipeline') return parent.commands.length > 1 && !this.shell.keepsLastStage;
    if (node.type !== 'Command') return SUBSHELLS.has(node.type);
    const program = programOf(node);
    const isPrefix = node.prefix.some((each) => each === write.at(-1));
    return isPrefix && program !== '' && !SPECIAL_BUILTINS.has(program) && !this.shell.functions.named(program);
  }

  /** In a loop, or handed to a function such as `retry`. */
  private repeats(node: SyntaxNode, write: Stack): boolean {
    const callee = this.shell.functionAround(write[write.indexOf(node) + 1] ?? node);
    const isHandedOn =
      node.type === 'Command' && write.slice(0, -1).includes(node) && programOf(node) !== callee?.name.value;
    return isHandedOn || this.shell.ancestry(node).some(({ type }) => LOOPS.has(type));
  }
}
