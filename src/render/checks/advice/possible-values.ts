import type { SyntaxNode } from 'unbash';
import { Variables } from '../../../naming/jobs/variables.js';

/** Asks what a variable may hold, where naming only asks what it must. naming/jobs/variables.ts defines the terms. */
export class PossibleValues extends Variables {
  /** Every write of a variable, in this script and in those related to it. */
  writesOf(name: string): SyntaxNode[] {
    return [this.shell, ...this.related].flatMap((shell) => shell.writesOf(name));
  }

  /** Whether a write that passes `test` can reach `site`. */
  maySee(name: string, site: SyntaxNode, test: (write: SyntaxNode) => boolean = () => true): boolean {
    // The order of this script says nothing about a site in another.
    if (this.shell.parentOf(site) === undefined) return this.writesOf(name).some(test);
    for (const write of this.reach.inScope(name, site)) {
      if (test(write) && this.reach.reaches(write, name, site)) return true;
    }
    return this.related.some((other) => other.writesOf(name).some(test));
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
}
