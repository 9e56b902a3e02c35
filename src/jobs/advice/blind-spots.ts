import type { Command, SyntaxNode } from 'unbash';
import { descendants, variableRead } from '../values/shell.js';
import { hasToken } from '../../base/tokens.js';
import { Literals } from './literals.js';
import { isFilter, programOf } from '../values/programs.js';
import type { Variables } from '../values/variables.js';

/** Tells which of a script's placeholders really come from the chart, where the hash cannot see them change. */
export class BlindSpots {
  private readonly verdicts = new Map<SyntaxNode, boolean>();
  private readonly literals: Literals;

  constructor(
    private readonly variables: Variables,
    private readonly mountedFiles: readonly string[],
  ) {
    this.literals = new Literals(variables);
  }

  /** `node` is an expansion, or a word, whose value is not literal. */
  hidesChartInput(node: SyntaxNode): boolean {
    if (this.literals.hiddenIn(node)) return true;
    // An expansion is hashed as written, so only what it reads can hide.
    const reads = descendants(node).some(
      (each) => variableRead(each) !== undefined || this.pathIn(each) !== undefined || this.isCall(each),
    );
    return reads && !this.needsRunTime(node);
  }

  private isCall(node: SyntaxNode): boolean {
    return node.type === 'Command' && this.variables.shell.functions.named(programOf(node)) !== undefined;
  }

  private pathIn(node: SyntaxNode): string | undefined {
    const text = node.type === 'Word' ? this.variables.textOf(node) : '';
    const isOperand = ['Command', 'Redirect'].includes(this.variables.shell.parentOf(node)?.type ?? '');
    return isOperand && /^\/[\w.-]+(\/[\w.-]+)+$/.test(text) && !/^\/(dev\/null|(usr\/)?bin\/)/.test(text)
      ? text
      : undefined;
  }

  private needsRunTime(node: SyntaxNode): boolean {
    if (!this.verdicts.has(node)) {
      this.verdicts.set(node, false);
      const read = node.type === 'For' ? (node.wordlist ?? []) : [node];
      this.verdicts.set(
        node,
        read.flatMap(descendants).some((each) => this.isRunTimeSource(each)),
      );
    }
    return this.verdicts.get(node) ?? false;
  }

  private isRunTimeSource(node: SyntaxNode): boolean {
    if (node.type === 'Command') return this.isRunTimeCommand(node);
    const path = this.pathIn(node);
    if (path !== undefined) return !this.mountedFiles.includes(path);
    const name = variableRead(node);
    if (name === undefined) return node.type === 'Word' && hasToken(node.text);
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
    // Only a stage of its own is known to read what it is fed, as against a command in a loop that is.
    const isStage =
      this.variables.shell.parentOf(command)?.type === 'Pipeline' ||
      command.redirects.some((each) => feeders.includes(each));
    return program !== '' && !isFilter(command, isStage && feeders.length > 0);
  }
}
