import type { Resource } from '../kube/resource.js';
import { valueAfter, type Renaming } from '../rename/renaming.js';

/** A renaming's resources as the post-renderer emits them. */
export function resourcesAfter(renaming: Renaming): Resource[] {
  const names = new Map(renaming.templates.map(({ resource, name }) => [resource, name]));
  return renaming.resources.map((resource) => ({
    ...resource,
    name: names.get(resource) ?? resource.name,
    value: valueAfter(renaming, resource),
  }));
}
