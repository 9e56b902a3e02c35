import type { Function as ShellFunction, SyntaxNode } from 'unbash';
import { groupBy } from '../../lib/collections.js';
import { programOf } from './programs.js';
import type { Shell } from './shell.js';

/**
 * One way for a node to run: the calls that lead to it, outermost first, and then the node itself.
 * In `f() { X=a; }; f; f`, the write has two paths: the first call and `X=a`, and the second call and `X=a`.
 */
type CallPath = readonly SyntaxNode[];

/** Past either of these, paths are not compared, and the write is taken to reach the site. */
const MOST_PATHS = 2000;
const MOST_PAIRS_OF_PATHS = 20_000;
const LOOPS = new Set(['While', 'For', 'Select', 'ArithmeticFor']);
const SUBSHELLS = new Set(['Subshell', 'CommandExpansion', 'ProcessSubstitution']);
/** `X=a cmd` sets X for `cmd` alone, unless `cmd` is one of these. */
const SPECIAL_BUILTINS = new Set(': . eval exec export readonly set shift source times trap unset'.split(' '));

/** Tells which writes of a variable can reach a site (variables.ts defines the terms). In doubt, a write can. */
export class Reach {
  private readonly paths = new Map<ShellFunction, CallPath[] | undefined>();
  /** Each variable's writes, by the function that they are local to. */
  private readonly scopes = new Map<string, Map<ShellFunction | undefined, SyntaxNode[]>>();
  /** What `reaches` has answered, by the function around the site and by the write. */
  private readonly answers = new Map<SyntaxNode, Map<SyntaxNode, boolean>>();

  constructor(
    private readonly shell: Shell,
    /** Whether another script may call the function of this name. */
    private readonly isShared: (name: string) => boolean,
  ) {}

  /** The writes of a variable, except those that are local to a function which is not running at `site`. */
  *inScope(name: string, site: SyntaxNode): Generator<SyntaxNode> {
    const { shell } = this;
    const scopes =
      this.scopes.get(name) ??
      groupBy(shell.writesOf(name), (write) => (shell.isLocal(write, name) ? shell.functionAround(write) : undefined));
    this.scopes.set(name, scopes);
    const user = shell.functionAround(site);
    for (const scope of [undefined, ...(user ? shell.functions.callersOf(user) : [])]) yield* scopes.get(scope) ?? [];
  }

  /** Whether `write`, which must come from `inScope`, may have run by the time that `site` does. */
  reaches(write: SyntaxNode, name: string, site: SyntaxNode): boolean {
    const { shell } = this;
    const [writer, user] = [shell.functionAround(write), shell.functionAround(site)];
    const isLocal = shell.isLocal(write, name);
    if (user && shell.functions.runsAtExit(user)) return true;
    // Unless the site's function runs the write itself, every site in it gets the same answer, so that is kept.
    const key = user && !isLocal && !(writer && shell.functions.callersOf(writer).has(user)) ? user : undefined;
    if (!key) return this.compare(write, site, isLocal);
    const answers = this.answers.get(key) ?? new Map<SyntaxNode, boolean>();
    this.answers.set(key, answers);
    const answer = answers.get(write) ?? this.compare(write, site, isLocal);
    answers.set(write, answer);
    return answer;
  }

  private compare(write: SyntaxNode, site: SyntaxNode, isLocal: boolean): boolean {
    const [writes, uses] = [this.pathsTo(write), this.pathsTo(site)];
    if (!writes || !uses || uses.length === 0 || writes.length * uses.length > MOST_PAIRS_OF_PATHS) return true;
    return writes.some((earlier) => uses.some((later) => this.precedes(earlier, later, isLocal)));
  }

  /** Every way for a node to run. Undefined when there are too many, or some cannot be seen. */
  private pathsTo(node: SyntaxNode): CallPath[] | undefined {
    const around = this.shell.functionAround(node);
    if (!around) return [[node]];
    if (!this.paths.has(around)) {
      // A function that calls itself finds this entry, which ends the recursion.
      this.paths.set(around, undefined);
      if (this.shell.functions.isCalledIndirectly(around) || this.isShared(around.name.value)) return undefined;
      const ways = this.shell.functions.callsOf(around).map((call) => this.pathsTo(call));
      const count = ways.reduce((sum, way) => sum + (way?.length ?? Infinity), 0);
      if (count <= MOST_PATHS)
        this.paths.set(
          around,
          ways.flatMap((way) => way ?? []),
        );
    }
    return this.paths.get(around)?.map((path) => {
      this.shell.spend(path.length);
      return [...path, node];
    });
  }

  /** Whether the write at the end of one path can still hold at the site at the end of the other. */
  private precedes(write: CallPath, use: CallPath, isLocal: boolean): boolean {
    this.shell.spend(write.length);
    // The paths share their first calls, and part at `fork`.
    const fork = write.findIndex((node, index) => node !== use[index]);
    const [own, other] = [write[fork], use[fork]];
    if (!own || !other) return true;
    // A local variable is gone once the call that holds it has returned.
    if (isLocal && fork < write.length - 1) return false;
    const [ownChain, otherChain] = [this.shell.ancestry(own), this.shell.ancestry(other)];
    // `common` is the smallest piece of syntax that holds both: a list, a loop, an `if`.
    const depth = ownChain.findIndex((node) => otherChain.includes(node));
    const common = ownChain[depth];
    // In `retry f g`, nothing tells whether f or g runs first.
    if (!common || this.shell.functionAround(own) !== this.shell.functionAround(other)) return true;

    // What holds the write but not the site.
    const apart = [...ownChain.slice(0, depth), ...write.slice(fork + 1).flatMap((node) => this.shell.ancestry(node))];
    if (apart.some((node) => this.confines(node, write))) return false;
    if ([common, ...(isLocal ? [] : write.slice(0, fork))].some((node) => this.repeats(node, write))) return true;

    const [ownBranch, otherBranch] = [ownChain[depth - 1], otherChain[otherChain.indexOf(common) - 1]];
    // The site is inside the write, as in `X=$X-a`, and a command's words are expanded before it takes effect.
    if (!ownBranch) return common.type !== 'Assignment' && common.type !== 'Command';
    // Redirections, and the assignments in front of a command, do not run in the order that they are written.
    if (!otherBranch || common.type === 'Redirected') return true;
    if (common.type === 'Command' && common.name) return true;
    const isAlternative =
      (common.type === 'If' && ownBranch === common.then) ||
      (common.type === 'Case' && ownBranch.type === 'CaseItem' && ownBranch.terminator === ';;');
    return !isAlternative && ownBranch.pos < otherBranch.pos;
  }

  /** Whether a write inside `node` is lost when `node` ends, as in `(X=a)`, `echo | read X` or `X=a true`. */
  private confines(node: SyntaxNode, write: CallPath): boolean {
    const parent = this.shell.parentOf(node);
    if (parent?.type === 'Pipeline') return parent.commands.length > 1 && !this.shell.keepsLastStage;
    if (node.type !== 'Command') return SUBSHELLS.has(node.type);
    const program = programOf(node);
    const isPrefix = node.prefix.some((each) => each === write.at(-1));
    return isPrefix && program !== '' && !SPECIAL_BUILTINS.has(program) && !this.shell.functions.named(program);
  }

  /** Whether `node` may run twice: it is in a loop, or hands the write's function to another, as `retry f` does. */
  private repeats(node: SyntaxNode, write: CallPath): boolean {
    const callee = this.shell.functionAround(write[write.indexOf(node) + 1] ?? node);
    const isHandedOn =
      node.type === 'Command' && write.slice(0, -1).includes(node) && programOf(node) !== callee?.name.value;
    return isHandedOn || this.shell.ancestry(node).some(({ type }) => LOOPS.has(type));
  }
}
