import { groupBy, unique } from '../lib/collections.js';
import { inNamespace } from '../lib/kube/identity.js';
import type { Reference } from '../lib/kube/references.js';
import type { Link, Target } from './renaming.js';

/** Finds targets by the name that they have in the input. */
export class Targets<Item extends Target = Target> {
  private readonly byName: Map<string, Item[]>;

  constructor(items: readonly Item[]) {
    this.byName = groupBy(items, ({ givenName }) => givenName);
  }

  named(name: string): Item[] {
    return this.byName.get(name) ?? [];
  }

  matching({ group, kind, namespace, name }: Omit<Reference, 'resource' | 'path'>): Item[] {
    const ofType = this.named(name).filter(
      (item) => item.kind === kind && (group === undefined || item.group === group),
    );
    return inNamespace(ofType, namespace);
  }
}

export function newNames(targets: readonly Target[]): string[] {
  return unique(targets.map(({ name }) => name));
}

export function linkTo(reference: Reference, via: Link['via'], targets: Target[]): Link {
  return { ...reference, via, targets, ambiguous: newNames(targets).length > 1 };
}

/** The name to write in a link's place; undefined when it stays. */
export function movedName({ targets: [target], ambiguous, name }: Link): string | undefined {
  return target && !ambiguous && target.name !== name ? target.name : undefined;
}
