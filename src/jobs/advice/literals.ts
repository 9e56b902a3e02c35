import type { Command, SyntaxNode } from 'unbash';
import { replacePlaceholders } from '../../base/placeholder.js';
import { tokensToPlaceholders } from '../../base/tokens.js';
import { isFilter, programOf } from '../values/programs.js';
import { variableRead } from '../values/shell.js';
import { plainVariable, type Variables } from '../values/variables.js';

const holdsText = (text: string): boolean => /\S/.test(replacePlaceholders(tokensToPlaceholders(text), () => ''));

/** Finds text of the chart that ends up inside a placeholder's value, as the port does in `URL="https://$IP:6443"`. */
export class Literals {
  private readonly verdicts = new Map<SyntaxNode, boolean>();

  constructor(private readonly variables: Variables) {}

  /** What is written in `expansion` itself is hashed, so only what it reads or calls can hide. */
  hiddenIn(expansion: SyntaxNode): boolean {
    const name = plainVariable(expansion);
    const isFilledIn = name !== undefined && !this.variables.maySee(name, expansion);
    return !isFilledIn && this.yields(expansion, false);
  }

  /** Whether chart text is part of the value, or the output, of `node`. `written` counts the node's own text too. */
  private yields(node: SyntaxNode, written: boolean): boolean {
    const any = (nodes: readonly (SyntaxNode | undefined)[]): boolean =>
      nodes.some((each) => each && this.yields(each, written));
    switch (node.type) {
      case 'Literal':
      case 'SingleQuoted':
      case 'AnsiCQuoted':
        return written && holdsText(node.value);
      case 'Word':
        return node.parts ? any(node.parts) : written && holdsText(node.value);
      case 'HereDoc':
        return node.body.parts ? any(node.body.parts) : written && holdsText(node.body.text);
      case 'HereString':
        return any([node.target]);
      case 'DoubleQuoted':
        return any(node.parts);
      case 'SimpleExpansion':
        return this.holds(node);
      case 'ParameterExpansion': {
        const { operation } = node;
        return (
          this.holds(node) ||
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
        // A lookup takes in what comes before it, and prints something else.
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
        return this.prints(node, written);
      default:
        return false;
    }
  }

  private prints(command: Command, written: boolean): boolean {
    const program = programOf(command);
    const isDiverted = command.redirects.some(
      (each) =>
        each.operator.startsWith('>') && (each.descriptor?.type !== 'FileDescriptor' || each.descriptor.value === 1),
    );
    if (isDiverted) return false;
    const definition = this.variables.shell.functions.named(program);
    if (definition) return this.once(definition, () => this.yields(definition.body, true));
    if (program !== 'echo' && program !== 'printf') {
      return (
        program !== 'read' && isFilter(command, true) && command.redirects.some((each) => this.yields(each, written))
      );
    }
    const [first, ...rest] = command.args.filter(({ text }) => !/^-[neE-]+$/.test(text));
    const format = program === 'printf' && first?.type === 'Word' ? this.variables.textOf(first) : undefined;
    const inFirst =
      format === undefined || first?.text.includes('$')
        ? first !== undefined && this.yields(first, written)
        : written && holdsText(format.replace(/%[-+ #\d.]*[a-z]|\\[nrt]/gi, ''));
    return inFirst || rest.some((word) => this.yields(word, written));
  }

  /** Whether the variable that `read` reads may hold chart text there. */
  private holds(read: SyntaxNode): boolean {
    const { variables } = this;
    const name = variableRead(read) ?? '';
    const given = variables.environment.get(name)?.text ?? '';
    if (holdsText(given) && !variables.isOverwritten(name, read)) return true;
    return variables.maySee(name, read, (write) =>
      this.once(write, () =>
        write.type === 'For'
          ? (write.wordlist ?? []).some((word) => this.yields(word, true))
          : write.type !== 'Command' && this.yields(write, true),
      ),
    );
  }

  private once(node: SyntaxNode, decide: () => boolean): boolean {
    if (!this.verdicts.has(node)) {
      // Stands until the verdict is known, in case it depends on itself.
      this.verdicts.set(node, false);
      this.verdicts.set(node, decide());
    }
    return this.verdicts.get(node) ?? false;
  }
}
