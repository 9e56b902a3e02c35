import { unique } from '../../lib/collections.js';
import { hasPlaceholder } from '../../lib/placeholder.js';
import { didYouMean, matchesGlob, shellWord } from '../../lib/text.js';
import type { Problem } from '../../lib/findings/finding.js';
import { describe } from '../../lib/kube/identity.js';
import { ANNOTATION } from '../../lib/kube/resource.js';
import { isExternal } from '../../config/options.js';
import { NAME_PATH, type Link, type Renaming } from '../renaming.js';

// A suggestion compares a name with that of every template, so only this many findings get one.
const MAX_SUGGESTIONS = 50;

/** A pattern, as in a selector's `name: ".*"`, is no object's name. */
function mayBeName({ via, name }: Link): boolean {
  return via === 'rule' || hasPlaceholder(name) || !/[*+?|[]/.test(name);
}

function hint(link: Link, { templates }: Renaming): string {
  const ofKind = templates.filter(({ kind }) => matchesGlob(link.kind, kind));
  const sameName = ofKind.find(({ givenName }) => givenName === link.name);
  const names = ofKind.map(({ givenName }) => givenName);
  if (names.length === 0) return '';
  if (!sameName) return didYouMean(link.name, names) || 'name a template that the chart renders. ';
  return link.group !== undefined && link.group !== sameName.group
    ? `the template of that name is in the API group ${sameName.group}. `
    : `the template of that name is in the namespace ${sameName.namespace ?? 'of the release'}. `;
}

export function unmatchedNames(renaming: Renaming): Problem[] {
  const unmatched = renaming.links.filter(
    ({ via, targets, name }) => via !== 'command' && targets.length === 0 && !isExternal(name, renaming.options),
  );
  return unmatched.filter(mayBeName).map((link, index) => {
    const { resource, path, kind, name } = link;
    if (hasPlaceholder(name)) {
      const fix =
        'write the name from literal variables. If it is never one of ours, pass --ignore unresolved-template.';
      return {
        code: 'unresolved-template',
        resource,
        path,
        says: `names a ${kind} that only the running script knows`,
        fix,
      };
    }
    const isRule = link.via === 'rule';
    return {
      code: isRule ? 'rbac-mismatch' : 'dangling-reference',
      resource,
      path,
      value: name,
      says: `${isRule ? 'grants access to' : 'refers to'} a ${kind} that is not rendered`,
      fix:
        (index < MAX_SUGGESTIONS ? hint(link, renaming) : '') +
        `If another release owns it, pass --external ${shellWord(name)}. ` +
        'Helm 3 withholds hooks from a post-renderer, so it cannot come from a hook there.',
    };
  });
}

export function ambiguousNames({ links }: Renaming): Problem[] {
  return links
    .filter(({ ambiguous, targets }) => ambiguous && !areCopies(targets))
    .map(({ resource, path, name, targets }) => ({
      code: 'ambiguous-reference',
      resource,
      path,
      value: name,
      says: `could mean ${unique(targets.map((target) => `${describe(target.resource)} (${target.group})`)).join(' or ')}`,
      fix: 'pass --namespace with the namespace of the release, or write the namespace and API group on both sides.',
    }));
}

/** Templates of one identity are reported as duplicates instead. */
function areCopies(targets: Link['targets']): boolean {
  return unique(targets.map(({ group, namespace }) => `${group}/${namespace}`)).length === 1;
}

export function unreferencedTemplates({ templates, links }: Renaming): Problem[] {
  const used = new Set(links.flatMap(({ via, targets }) => (via === 'object' ? targets : [])));
  return templates
    .filter((template) => template.managed && !used.has(template))
    .map(({ resource }) => ({
      code: 'unreferenced-template',
      resource,
      path: NAME_PATH,
      says: 'has no consumer in this stream, so one elsewhere would be left behind',
      fix: `render its consumer in this release, or annotate the template ${ANNOTATION.skip}: "true" to keep its name.`,
    }));
}
