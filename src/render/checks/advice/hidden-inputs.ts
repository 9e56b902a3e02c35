import type { Command, SyntaxNode } from 'unbash';
import { descendants, variableRead } from '../../../naming/jobs/shell.js';
import { hasToken } from '../../../lib/tokens.js';
import { HiddenLiterals } from './hidden-literals.js';
import { programOf } from '../../../naming/jobs/programs.js';
import { isFilter } from './filters.js';
import type { PossibleValues } from './possible-values.js';

/**
 * Tells which placeholders really come from the chart. After `X=$(echo "$POOL" | tr a-z A-Z)`, `$X` is hashed as a
 * placeholder, so a new POOL changes the template and not its name. `X=$(kubectl get svc)` hides nothing.
 */
export class HiddenInputs {
  private readonly answers = new Map<SyntaxNode, boolean>();
  private readonly literals: HiddenLiterals;

  constructor(
    private readonly variables: PossibleValues,
    private readonly mountedFiles: readonly string[],
  ) {
    this.literals = new HiddenLiterals(variables);
  }

  /** Whether the chart decides all or part of `node`, an expansion or a word whose value is not literal. */
  hidesChartInput(node: SyntaxNode): boolean {
    if (this.literals.hiddenIn(node)) return true;
    // The expansion's own text is hashed, so only a variable, a file or a function can hide something.
    const reads = descendants(node).some(
      (each) => variableRead(each) !== undefined || this.pathIn(each) !== undefined || this.isCall(each),
    );
    return reads && !this.needsRunTime(node);
  }

  private isCall(node: SyntaxNode): boolean {
    return node.type === 'Command' && this.variables.shell.functions.named(programOf(node)) !== undefined;
  }

  /** The file that a word names, as in `cat /secrets/ca.crt`. */
  private pathIn(node: SyntaxNode): string | undefined {
    const text = node.type === 'Word' ? this.variables.textOf(node) : '';
    const isOperand = ['Command', 'Redirect'].includes(this.variables.shell.parentOf(node)?.type ?? '');
    return isOperand && /^\/[\w.-]+(\/[\w.-]+)+$/.test(text) && !/^\/(dev\/null|(usr\/)?bin\/)/.test(text)
      ? text
      : undefined;
  }

  /** Whether anything in `node` comes from outside the chart: a Secret, a lookup, a file of the image. */
  private needsRunTime(node: SyntaxNode): boolean {
    if (!this.answers.has(node)) {
      // A value that depends on itself finds this entry, which ends the recursion.
      this.answers.set(node, false);
      const read = node.type === 'For' ? (node.wordlist ?? []) : [node];
      this.answers.set(
        node,
        read.flatMap(descendants).some((each) => this.isRunTimeSource(each)),
      );
    }
    return this.answers.get(node) ?? false;
  }

  private isRunTimeSource(node: SyntaxNode): boolean {
    if (node.type === 'Command') return this.isRunTimeCommand(node);
    const path = this.pathIn(node);
    if (path !== undefined) return !this.mountedFiles.includes(path);
    const name = variableRead(node);
    if (name === undefined) return node.type === 'Word' && hasToken(node.text);
    // A script's arguments are written in the chart.
    if (/^([1-9]\d*|[@*])$/.test(name)) return false;
    const given = this.variables.environment.get(name);
    if (given ? hasToken(given.text) : !this.variables.maySee(name, node)) return true;
    return this.variables.maySee(name, node, (write) => this.needsRunTime(write));
  }

  private isRunTimeCommand(command: Command): boolean {
    const program = programOf(command);
    const definition = this.variables.shell.functions.named(program);
    if (definition) return this.needsRunTime(definition.body);
    const feeders = this.variables.shell.feedersOf(command);
    if (program === 'read') return feeders.length === 0 || feeders.some((feeder) => this.needsRunTime(feeder));
    // In `a | b`, b reads what a prints. In `a | while read x; do b; done`, it need not.
    const isStage =
      this.variables.shell.parentOf(command)?.type === 'Pipeline' ||
      command.redirects.some((each) => feeders.includes(each));
    return program !== '' && !isFilter(command, isStage && feeders.length > 0);
  }
}
