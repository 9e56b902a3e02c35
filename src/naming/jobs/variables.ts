// Decides what each expansion in a script is hashed as. The terms, here and in the files beside this one:
//
//     X=a                 a "write" of X: anything that may set or unset it
//     cat <<EOF
//     disk: $X            a "site": a place that reads X. The write above "reaches" it, so it is "literal": `a`
//     host: $(hostname)   known only at run time, so a "token" stands for it, which is hashed as a placeholder
//     EOF
//
// All of this is part of naming scheme v1: to treat more or fewer values as literal would rename templates.
import type { SyntaxNode, Word, WordPart } from 'unbash';
import type { Place } from '../../lib/kube/resource.js';
import type { Environment } from './environment.js';
import { Reach } from './reach.js';
import type { Shell } from './shell.js';
import { hasToken, token } from '../../lib/tokens.js';

/** The name in `$X` or `${X}`. Undefined for an expansion that does more, such as `${X:-a}`. */
export function plainVariable(part: SyntaxNode): string | undefined {
  if (part.type === 'SimpleExpansion') return part.text.slice(1);
  return part.type === 'ParameterExpansion' && part.text === `\${${part.parameter}}` ? part.parameter : undefined;
}

/** Works out what a script's expansions yield. */
export class Variables {
  /** The ConfigMap entries and literal `env` values that have been read so far. */
  readonly inputs = new Set<Place>();
  private readonly assigned = new Map<SyntaxNode, string>();
  protected readonly reach: Reach;

  constructor(
    readonly shell: Shell,
    readonly environment: Environment,
    /** The scripts that start this one, or that it sources. */
    protected readonly related: readonly Shell[],
  ) {
    this.reach = new Reach(shell, (name) => related.some((other) => other.functions.isNamed(name)));
  }

  /** An expansion's value, with a token for what only the running script knows. */
  expand(part: WordPart): string {
    const name = plainVariable(part);
    const text = name === undefined ? token(part.text) : (this.valueOf(name, part) ?? token(name));
    this.shell.spend(text.length);
    return text;
  }

  /** A word's value, in pieces. `splits` marks an unquoted expansion, which the shell would split at spaces. */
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

  private *writesReaching(name: string, site: SyntaxNode): Generator<SyntaxNode> {
    for (const write of this.reach.inScope(name, site)) {
      if (this.reach.reaches(write, name, site)) yield write;
    }
    // Nothing tells when another script's writes happen, so all of them count.
    for (const other of this.related) yield* other.writesOf(name);
  }

  /** A variable has a value if just one write reaches `site` and has certainly run, or if only the environment sets it. */
  private valueOf(name: string, site: SyntaxNode): string | undefined {
    const [write, another] = this.writesReaching(name, site);
    if (write) {
      const command = this.shell.parentOf(write);
      if (another || !command || !this.shell.isPlainAssignment(write)) return undefined;
      // `X=a Y=$X` assigns from left to right, but `X=a echo $X` reads the old X.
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
    // A tilde becomes a home folder, which only the container knows.
    if (write.type !== 'Assignment' || write.value.type !== 'Word' || /(^|:)~/.test(write.value.text)) return undefined;
    if (!this.assigned.has(write)) {
      // A value that depends on itself finds this token, which ends the recursion.
      this.assigned.set(write, token(write.name));
      this.assigned.set(write, this.textOf(write.value));
    }
    const text = this.assigned.get(write) ?? '';
    return hasToken(text) ? undefined : text;
  }
}
