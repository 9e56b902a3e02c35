import { isObject, stringAt, walk, type Json, type JsonObject } from '../json.js';
import { hasPlaceholder } from '../placeholder.js';
import { groupOf } from './identity.js';
import type { Place, Resource } from './resource.js';

/**
 * A mapping that names another object, such as `configRef: {kind: TalosConfigTemplate, name: workers}`.
 * `resource` is the object that holds it, and `path` leads to the name.
 */
export interface Reference extends Place {
  /** Undefined when the reference gives none. */
  group: string | undefined;
  kind: string;
  namespace: string | undefined;
  name: string;
}

export function groupNamedBy(reference: Json): string | undefined {
  const apiVersion = stringAt(reference, 'apiVersion');
  return apiVersion ? groupOf(apiVersion) : (stringAt(reference, 'apiGroup') ?? stringAt(reference, 'group'));
}

/** Any mapping with a `kind` and a `name` counts, so this works for kinds that we do not know. */
export function findReferences(resource: Resource, object: JsonObject = resource.value): Reference[] {
  if (resource.isOperand) {
    const { group, kind, namespace, name } = resource;
    return name === undefined
      ? []
      : [{ resource, path: ['metadata', 'name'], group: group || undefined, kind, namespace, name }];
  }
  const references: Reference[] = [];
  walk(object, (value, path) => {
    if (path.length === 0 || !isObject(value)) return;
    const { kind, name } = value;
    if (typeof kind !== 'string' || typeof name !== 'string') return;
    const written = stringAt(value, 'namespace');
    const namespace = hasPlaceholder(written) ? undefined : written || resource.namespace;
    references.push({ resource, path: [...path, 'name'], group: groupNamedBy(value), kind, namespace, name });
  });
  return references;
}
