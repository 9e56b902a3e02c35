import { groupBy } from '../../lib/collections.js';
import type { Problem } from '../../lib/findings/finding.js';
import { describe, keyOf } from '../../lib/kube/identity.js';
import { ANNOTATION, annotationOf } from '../../lib/kube/resource.js';
import { stampOf } from '../../naming/digest.js';
import { NAME_PATH, type Renaming, type Template } from '../renaming.js';

/** Pairs the first template of each name with every later one of that name that differs from it. */
function clashes(
  templates: readonly Template[],
  nameOf: (template: Template) => string,
  differ: (first: Template, later: Template) => boolean,
): [Template, Template][] {
  const groups = groupBy(templates, (template) => keyOf({ ...template, name: nameOf(template) }));
  return [...groups.values()].flatMap(([first, ...rest]) =>
    rest.filter((later) => differ(first, later)).map((later): [Template, Template] => [first, later]),
  );
}

function placeOf({ resource }: Template): string {
  return `${resource.source ?? 'the one'} at stream line ${resource.lineOf(NAME_PATH)}`;
}

export function duplicateTemplates({ templates }: Renaming): Problem[] {
  const differ = (first: Template, later: Template): boolean =>
    first.digest !== later.digest || first.name !== later.name;
  return clashes(templates, ({ givenName }) => givenName, differ).map(([first, later]): Problem => {
    const place = { resource: later.resource, path: NAME_PATH };
    const workload = later.resource.host?.workload;
    // One script may well apply only one of the two.
    if (workload && workload === first.resource.host?.workload) {
      return {
        code: 'unresolved-template',
        ...place,
        says: `differs from ${placeOf(first)}, and only the running script knows which of the two it applies`,
        fix: 'let Helm choose between them, so that the script holds one heredoc for each template.',
      };
    }
    return {
      code: 'duplicate-template',
      ...place,
      says: `is rendered twice, and differs from ${placeOf(first)}`,
      fix: 'give each template its own name, or remove one.',
    };
  });
}

export function nameCollisions({ templates }: Renaming): Problem[] {
  const differ = (first: Template, later: Template): boolean => first.givenName !== later.givenName;
  return clashes(templates, ({ name }) => name, differ).map(([first, later]) => ({
    code: 'name-collision',
    resource: later.resource,
    path: NAME_PATH,
    value: later.name,
    says: `would get the same name as ${describe(first.resource)} (${placeOf(first)})`,
    fix: 'rename one of the two in the chart. If the chart hashes this kind itself and renders live ones again, leave it out of --kinds.',
  }));
}

/** Under `--as-is`: templates whose spec was edited after we named them. */
export function staleDigests({ templates, options }: Renaming): Problem[] {
  return templates.flatMap(({ resource, digest, managed }): Problem[] => {
    const recorded = annotationOf(resource.value, ANNOTATION.digest);
    if (!options.asIs || !managed || recorded === undefined || recorded === stampOf(digest)) return [];
    const fix = 'run talos-hash last, after anything else that edits the spec.';
    return [
      {
        code: 'stale-digest',
        resource,
        path: NAME_PATH,
        says: 'has a spec that is not the one it was named after',
        fix,
      },
    ];
  });
}
