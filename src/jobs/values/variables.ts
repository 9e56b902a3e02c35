import type { SyntaxNode, Word, WordPart } from 'unbash';
import type { Place } from '../../kube/resource.js';
import type { Environment } from './environment.js';
import { Reach } from './reach.js';
import type { Shell } from './shell.js';
import { hasToken, token } from '../../base/tokens.js';

/** `$X` and `${X}`, as against an expansion that does more. */
export function plainVariable(part: SyntaxNode): string | undefined {
  if (part.type === 'SimpleExpansion') return part.text.slice(1);
  return part.type === 'ParameterExpansion' && part.text === `\${${part.parameter}}` ? part.parameter : undefined;
}

/**
 * Works out what a script's expansions yield. Which of them count as literal is part of naming scheme v1:
 * to treat more or fewer that way would rename templates.
 */
export class Variables {
  /** The ConfigMap entries and literal `env` values whose values were used. */
  readonly inputs = new Set<Place>();
  private readonly assigned = new Map<SyntaxNode, string>();
  private readonly reach: Reach;

  constructor(
    readonly shell: Shell,
    readonly environment: Environment,
    /** The scripts that start this one, or that it sources. */
    private readonly related: readonly Shell[],
  ) {
    this.reach = new Reach(shell, (name) => related.some((other) => other.functions.isNamed(name)));
  }

  writesOf(name: string): SyntaxNode[] {
    return [this.shell, ...this.related].flatMap((shell) => shell.writesOf(name));
  }

  /** Whether `site` may see the value of a write that passes `test`. */
  maySee(name: string, site: SyntaxNode, test: (write: SyntaxNode) => boolean = () => true): boolean {
    return !this.writesReaching(name, site, test).next().done;
  }

  /** Whether the environment's value is certainly gone by `site`. */
  isOverwritten(name: string, site: SyntaxNode): boolean {
    const { shell } = this;
    return this.maySee(
      name,
      site,
      (write) => shell.isPlainAssignment(write) && shell.runsBefore(shell.parentOf(write) ?? write, site),
    );
  }

  /** An expansion's value, with a token for what only the running script knows. */
  expand(part: WordPart): string {
    const name = plainVariable(part);
    const text = name === undefined ? token(part.text) : (this.valueOf(name, part) ?? token(name));
    this.shell.spend(text.length);
    return text;
  }

  /** A word's value, in pieces. An unquoted expansion is one that the shell would split. */
  piecesOf(word: Word): { text: string; splits: boolean }[] {
    const read = (part: WordPart, quoted: boolean): { text: string; splits: boolean }[] => {
      if (part.type === 'DoubleQuoted') return part.parts.flatMap((inner) => read(inner, true));
      const isText = part.type === 'Literal' || part.type === 'SingleQuoted';
      if (isText || (part.type === 'Glob' && !part.parts?.some(({ type }) => type !== 'Literal'))) {
        return [{ text: part.value, splits: false }];
      }
      return [{ text: this.expand(part), splits: !quoted }];
    };
    return word.parts?.flatMap((part) => read(part, false)) ?? [{ text: word.value, splits: false }];
  }

  textOf(word: Word): string {
    return this.piecesOf(word)
      .map(({ text }) => text)
      .join('');
  }

  private *writesReaching(
    name: string,
    site: SyntaxNode,
    test: (write: SyntaxNode) => boolean = () => true,
  ): Generator<SyntaxNode> {
    // A site in another script is beyond what this one's order can tell.
    const isOurs = this.shell.parentOf(site) !== undefined;
    for (const write of isOurs ? this.reach.inScope(name, site) : this.shell.writesOf(name)) {
      if (test(write) && (!isOurs || this.reach.reaches(write, name, site))) yield write;
    }
    for (const other of this.related) yield* other.writesOf(name).filter(test);
  }

  private valueOf(name: string, site: SyntaxNode): string | undefined {
    const [write, another] = this.writesReaching(name, site);
    if (write) {
      const command = this.shell.parentOf(write);
      if (another || !command || !this.shell.isPlainAssignment(write)) return undefined;
      const earlierInCommand = this.shell
        .ancestry(site)
        .some((node) => this.shell.parentOf(node) === command && node.pos > write.pos);
      const sequential = earlierInCommand && command.type === 'Command' && !command.name;
      return sequential || this.shell.runsBefore(command, site) ? this.literalOf(write) : undefined;
    }
    const variable = this.environment.get(name);
    for (const input of variable?.inputs ?? []) this.inputs.add(input);
    return variable?.text;
  }

  private literalOf(write: SyntaxNode): string | undefined {
    if (write.type !== 'Assignment' || write.value.type !== 'Word' || /(^|:)~/.test(write.value.text)) return undefined;
    if (!this.assigned.has(write)) {
      // Stands until the value is known, in case it depends on itself.
      this.assigned.set(write, token(write.name));
      this.assigned.set(write, this.textOf(write.value));
    }
    const text = this.assigned.get(write) ?? '';
    return hasToken(text) ? undefined : text;
  }
}
