import type { Pool } from '../capi/pool.js';
import { unique } from '../lib/collections.js';
import type { Problem } from '../lib/findings/finding.js';
import { describe, keyInAnyGroup } from '../lib/kube/identity.js';
import { ANNOTATION, annotationOf, type Resource } from '../lib/kube/resource.js';
import type { Renaming } from '../render/renaming.js';
import type { ReleaseId } from '../system/helm/records.js';
import { deployerOf, helmDeployer, helmReleaseOf } from './owner.js';

/** The live objects that a render will replace: those of the same name, and earlier generations of its templates. */
export function counterpartsOf({ resources, templates }: Renaming, live: readonly Resource[]): Resource[] {
  const sources = templates.map((template) => ({ ...template, name: template.sourceName }));
  const rendered = new Set([...resources, ...templates, ...sources].map(keyInAnyGroup));
  return live.filter((resource) =>
    [resource.name, annotationOf(resource.value, ANNOTATION.sourceName)].some(
      (name) => name !== undefined && rendered.has(keyInAnyGroup({ ...resource, name })),
    ),
  );
}

/** Whose objects the upgrade replaces. Unless the release is named, the live counterparts of the render tell. */
export function deployersOf(renaming: Renaming, live: readonly Resource[], release: ReleaseId | undefined): string[] {
  if (release) return [helmDeployer(release)];
  return unique(counterpartsOf(renaming, live).flatMap((resource) => deployerOf(resource) ?? []));
}

/** The Helm release that a render belongs to, if all of its live counterparts that have an owner agree on one. */
export function soleReleaseOf(renaming: Renaming, live: readonly Resource[]): ReleaseId | undefined {
  if (deployersOf(renaming, live, undefined).length !== 1) return undefined;
  return counterpartsOf(renaming, live).map(helmReleaseOf).find(Boolean);
}

/** A release whose every object gets a new name looks like a first install. */
export function unknownRelease(rendered: readonly Pool[], live: readonly Pool[]): Problem[] {
  const clusters = new Set(rendered.map(({ namespace, cluster }) => keyInAnyGroup({ namespace, name: cluster })));
  const [first] = rendered;
  const neighbour = live.find(
    ({ resource, namespace, cluster }) =>
      cluster !== undefined && deployerOf(resource) && clusters.has(keyInAnyGroup({ namespace, name: cluster })),
  );
  if (!first || !neighbour) return [];
  return [
    {
      code: 'unknown-release',
      resource: first.resource,
      path: [],
      says: `is new, like the rest of this render. If the render is the ${deployerOf(neighbour.resource)}, it removes ${describe(neighbour)}`,
      fix: 'pass --release NAME.',
    },
  ];
}
