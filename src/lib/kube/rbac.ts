import { unique } from '../collections.js';
import { isObject, listAt, stringsAt, type JsonObject } from '../json.js';
import type { Identity } from './identity.js';
import type { Resource } from './resource.js';

export const RBAC_GROUP = 'rbac.authorization.k8s.io';

export type ResourceType = Pick<Identity, 'group' | 'kind'>;

export function isRole({ group, kind }: Resource): boolean {
  return group === RBAC_GROUP && (kind === 'Role' || kind === 'ClusterRole');
}

/** A role's rules at their own indexes; an item that is no mapping counts as an empty rule. */
export function rulesOf(role: JsonObject): JsonObject[] {
  return listAt(role, 'rules').map((rule) => (isObject(rule) ? rule : {}));
}

/** A template kind's name in RBAC rules and kubectl commands. The renaming depends on it, so it never changes. */
export function pluralOf(kind: string): string {
  return `${kind.toLowerCase()}s`;
}

export function listsOrHasWildcard(rule: JsonObject, key: string, wanted: string): boolean {
  return stringsAt(rule, key).some((entry) => entry === wanted || entry === '*');
}

/** The entries of a rule's `resources` that cover this type or a subresource of it, with `*` narrowed to the type. */
export function coveredResources(rule: JsonObject, { group, kind }: ResourceType): string[] {
  if (!listsOrHasWildcard(rule, 'apiGroups', group)) return [];
  const plural = pluralOf(kind);
  const covered = stringsAt(rule, 'resources').flatMap((entry) => {
    if (entry === '*') return [plural, `${plural}/status`];
    const narrowed = entry.replace(/^\*(?=\/)/, plural);
    return narrowed.split('/')[0] === plural ? [narrowed] : [];
  });
  return unique(covered);
}

/** The one resource that a rule is about, subresources aside. */
export function soleResource(rule: JsonObject): string | undefined {
  const [first, ...others] = unique(stringsAt(rule, 'resources').map((entry) => entry.split('/')[0]));
  return others.length === 0 && first !== '*' ? first : undefined;
}
