import { groupBy } from '../../lib/collections.js';
import { inNamespace, keyInAnyNamespace } from '../../lib/kube/identity.js';

/** Pairs items by kind, namespace and name: those of `after` in order, then the ones that are gone. */
export function pairUp<Item extends { kind: string; namespace: string | undefined; name: string | undefined }>(
  before: readonly Item[],
  after: readonly Item[],
): { before?: Item; after?: Item }[] {
  const [earlier, later] = [groupBy(before, keyInAnyNamespace), groupBy(after, keyInAnyNamespace)];
  const pairs = after.map((item) => {
    const chooses = (old: Item): boolean =>
      inNamespace(later.get(keyInAnyNamespace(item)) ?? [], old.namespace).includes(item);
    return {
      before: inNamespace(earlier.get(keyInAnyNamespace(item)) ?? [], item.namespace).find(chooses),
      after: item,
    };
  });
  const paired = new Set(pairs.map((pair) => pair.before));
  return [...pairs, ...before.filter((item) => !paired.has(item)).map((item) => ({ before: item }))];
}
