import { groupBy } from '../collections.js';
import { keyInAnyGroup, type Identity } from './identity.js';
import type { Resource } from './resource.js';

/** Finds an object by its kind, namespace and name. */
export type FindResource = (object: Omit<Identity, 'group'>) => Resource | undefined;

export function indexOf(resources: readonly Resource[]): FindResource {
  const index = groupBy(resources, keyInAnyGroup);
  return (object) => index.get(keyInAnyGroup(object))?.[0];
}
