import { groupBy, unique } from '../lib/collections.js';
import { equal, listAt, stringsAt, type JsonObject } from '../lib/json.js';
import { matchesGlob } from '../lib/text.js';
import { isProviderGroup } from '../lib/kube/groups.js';
import { inNamespace, keyOf } from '../lib/kube/identity.js';
import { coveredResources, pluralOf, rulesOf, soleResource } from '../lib/kube/rbac.js';
import type { Resource } from '../lib/kube/resource.js';
import { isExternal, type Options } from '../config/options.js';
import { Draft } from './draft.js';
import type { Link } from './renaming.js';
import { newNames, Targets } from './targets.js';

/** The kind being renamed that a rule is about, if it is about nothing else. */
function soleKind(rule: JsonObject, { kinds }: Options): string | undefined {
  const resource = soleResource(rule);
  const reachesProviders = stringsAt(rule, 'apiGroups').some((group) => group === '*' || isProviderGroup(group));
  return resource && reachesProviders ? kinds.find((kind) => matchesGlob(pluralOf(kind), resource)) : undefined;
}

function linkRule(role: Resource, rule: JsonObject, ruleIndex: number, targets: Targets, options: Options): Link[] {
  const kindAlone = soleKind(rule, options);
  return listAt(rule, 'resourceNames').flatMap((name, nameIndex): Link[] => {
    if (typeof name !== 'string') return [];
    const path = ['rules', ruleIndex, 'resourceNames', nameIndex];
    const link = { resource: role, path, via: 'rule', namespace: role.namespace, name } as const;
    const covered = targets.named(name).filter((target) => coveredResources(rule, target).length > 0);
    const links = [...groupBy(covered, ({ group, kind }) => keyOf({ group, kind })).values()].flatMap((ofType) => {
      const [{ group, kind }] = ofType;
      // A ClusterRole has room for a name from every namespace.
      const matches = role.kind === 'Role' ? inNamespace(ofType, role.namespace) : ofType;
      const ambiguous = role.kind === 'Role' && newNames(matches).length > 1;
      return matches.length > 0 ? [{ ...link, group, kind, targets: matches, ambiguous }] : [];
    });
    if (links.length > 0 || kindAlone === undefined) return links;
    return [{ ...link, group: undefined, kind: kindAlone, targets: [], ambiguous: false }];
  });
}

/**
 * Replaces each name in place. Templates of one name in several namespaces give several new names, and the rest go
 * last.
 */
function movedNames(role: Resource, rule: JsonObject, links: readonly Link[], options: Options): JsonObject {
  const names = [...listAt(rule, 'resourceNames')];
  for (const [index, ofName] of groupBy(links, ({ path }) => Number(path.at(-1)))) {
    const [{ name }] = ofName;
    const alsoElsewhere = role.kind === 'ClusterRole' && isExternal(name, options);
    const wanted = newNames(ofName.flatMap(({ targets }) => targets));
    if (!alsoElsewhere && !wanted.includes(name)) names[index] = wanted.shift() ?? name;
    names.push(...wanted.filter((further) => !names.includes(further)));
  }
  return { ...rule, resourceNames: names };
}

/** A rule shared with other resources stays whole; the new names get rules of their own. */
function narrowRules(rule: JsonObject, links: readonly Link[]): JsonObject[] {
  const renamed = links.flatMap(({ targets }) => targets).filter(({ name, givenName }) => name !== givenName);
  return [...groupBy(renamed, ({ group, kind }) => keyOf({ group, kind })).values()].map((ofType) => ({
    apiGroups: [ofType[0].group],
    resources: coveredResources(rule, ofType[0]),
    resourceNames: newNames(ofType),
    verbs: unique(stringsAt(rule, 'verbs')),
  }));
}

/** Moves the `resourceNames` of a Role or ClusterRole, and returns a link for each. */
export function moveRules(draft: Draft, role: Resource, targets: Targets, options: Options): Link[] {
  return rulesOf(role.value).flatMap((rule, index) => {
    const links = linkRule(role, rule, index, targets, options);
    const resolved = links.filter((link) => link.targets.length > 0 && !link.ambiguous);
    if (resolved.length === 0) return links;
    if (soleResource(rule) !== undefined) {
      draft.set(role, ['rules', index], movedNames(role, rule, resolved, options));
      return links;
    }
    for (const narrow of narrowRules(rule, resolved)) {
      const rules = listAt(draft.valueOf(role), 'rules');
      if (!rules.some((present) => equal(present, narrow))) draft.set(role, ['rules', rules.length], narrow);
    }
    return links;
  });
}
