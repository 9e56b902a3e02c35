import type { Command, SyntaxNode } from 'unbash';
import { replacePlaceholders } from '../../../lib/placeholder.js';
import { tokensToPlaceholders } from '../../../lib/tokens.js';
import { programOf } from '../../../naming/jobs/programs.js';
import { isFilter } from './filters.js';
import { variableRead } from '../../../naming/jobs/shell.js';
import { plainVariable } from '../../../naming/jobs/variables.js';
import type { PossibleValues } from './possible-values.js';

const holdsText = (text: string): boolean => /\S/.test(replacePlaceholders(tokensToPlaceholders(text), () => ''));

/** Finds text of the chart that ends up inside a placeholder's value, as the port does in `URL="https://$IP:6443"`. */
export class HiddenLiterals {
  private readonly answers = new Map<SyntaxNode, boolean>();

  constructor(private readonly variables: PossibleValues) {}

  /** Whether a variable or a function brings such text into `expansion`. Its own text is hashed, and does not count. */
  hiddenIn(expansion: SyntaxNode): boolean {
    const name = plainVariable(expansion);
    const isFilledIn = name !== undefined && !this.variables.maySee(name, expansion);
    return !isFilledIn && this.yieldsChartText(expansion, false);
  }

  /**
   * Whether chart text is part of the value, or the output, of `node`. `countsOwnText` includes what is written in it.
   */
  private yieldsChartText(node: SyntaxNode, countsOwnText: boolean): boolean {
    const any = (nodes: readonly (SyntaxNode | undefined)[]): boolean =>
      nodes.some((each) => each && this.yieldsChartText(each, countsOwnText));
    switch (node.type) {
      case 'Literal':
      case 'SingleQuoted':
      case 'AnsiCQuoted':
        return countsOwnText && holdsText(node.value);
      case 'Word':
        return node.parts ? any(node.parts) : countsOwnText && holdsText(node.value);
      case 'HereDoc':
        return node.body.parts ? any(node.body.parts) : countsOwnText && holdsText(node.body.text);
      case 'HereString':
        return any([node.target]);
      case 'DoubleQuoted':
        return any(node.parts);
      case 'SimpleExpansion':
        return this.mayHoldChartText(node);
      case 'ParameterExpansion': {
        const { operation } = node;
        return (
          this.mayHoldChartText(node) ||
          (operation?.type === 'Default' && !operation.operator.endsWith('?') && any([operation.operand]))
        );
      }
      case 'Assignment':
        return node.value.type === 'Word' ? any([node.value]) : any(node.value.elements);
      case 'CommandExpansion':
        return any([node.script]);
      case 'Script':
      case 'CompoundList':
      case 'AndOr':
        return any(node.commands);
      case 'Pipeline': {
        // In `echo a | xargs kubectl get | base64`, the output comes from kubectl, so the stages before it do not
        // count.
        const last = node.commands.findLastIndex((stage) => stage.type === 'Command' && !isFilter(stage, true));
        return any(node.commands.slice(Math.max(0, last)));
      }
      case 'Statement':
      case 'Redirected':
        return any([node.command]);
      case 'If':
        return any([node.then, ...node.elif.map(({ then }) => then), node.else]);
      case 'Case':
        return any(node.items.map(({ body }) => body));
      case 'BraceGroup':
      case 'Subshell':
      case 'For':
      case 'While':
        return any([node.body]);
      case 'Command':
        return this.printsChartText(node, countsOwnText);
      default:
        return false;
    }
  }

  /** Whether a command writes chart text to its standard output. */
  private printsChartText(command: Command, countsOwnText: boolean): boolean {
    const program = programOf(command);
    const isDiverted = command.redirects.some(
      (each) =>
        each.operator.startsWith('>') && (each.descriptor?.type !== 'FileDescriptor' || each.descriptor.value === 1),
    );
    if (isDiverted) return false;
    const definition = this.variables.shell.functions.named(program);
    if (definition) return this.once(definition, () => this.yieldsChartText(definition.body, true));
    if (program !== 'echo' && program !== 'printf') {
      return (
        program !== 'read' &&
        isFilter(command, true) &&
        command.redirects.some((each) => this.yieldsChartText(each, countsOwnText))
      );
    }
    const [first, ...rest] = command.args.filter(({ text }) => !/^-[neE-]+$/.test(text));
    const format = program === 'printf' && first?.type === 'Word' ? this.variables.textOf(first) : undefined;
    const inFirst =
      format === undefined || first?.text.includes('$')
        ? first !== undefined && this.yieldsChartText(first, countsOwnText)
        : countsOwnText && holdsText(format.replace(/%[-+ #\d.]*[a-z]|\\[nrt]/gi, ''));
    return inFirst || rest.some((word) => this.yieldsChartText(word, countsOwnText));
  }

  /** Whether a variable may hold chart text at `site`. */
  private mayHoldChartText(site: SyntaxNode): boolean {
    const { variables } = this;
    const name = variableRead(site) ?? '';
    const given = variables.environment.get(name)?.text ?? '';
    if (holdsText(given) && !variables.isOverwritten(name, site)) return true;
    return variables.maySee(name, site, (write) =>
      this.once(write, () =>
        write.type === 'For'
          ? (write.wordlist ?? []).some((word) => this.yieldsChartText(word, true))
          : write.type !== 'Command' && this.yieldsChartText(write, true),
      ),
    );
  }

  private once(node: SyntaxNode, decide: () => boolean): boolean {
    if (!this.answers.has(node)) {
      // A value that depends on itself finds this entry, which ends the recursion.
      this.answers.set(node, false);
      this.answers.set(node, decide());
    }
    return this.answers.get(node) ?? false;
  }
}
