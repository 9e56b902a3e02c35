import { stringAt } from '../lib/json.js';
import { createdAt } from '../capi/state.js';
import { keyOf } from '../lib/kube/identity.js';
import { ANNOTATION, annotationOf, type Resource } from '../lib/kube/resource.js';

/** It must hold a digit, or `-facade` would pass for one. */
const HAND_MADE_HASH = /-(?=[a-f]*\d)[0-9a-f]{6,64}$/;

/**
 * A family is all the generations of one template: `blue-3f21f9` and `blue-0c77aa` are both of `blue`, even where the
 * chart hashes the name itself.
 */
export function familyName({ value, name = '' }: Resource): string {
  return (annotationOf(value, ANNOTATION.sourceName) ?? name).replace(HAND_MADE_HASH, '');
}

export function familyKey(template: Resource): string {
  return keyOf({ ...template, name: familyName(template) });
}

/** Timestamps count whole seconds, so the last write settles a tie. */
export function newestFirst(left: Resource, right: Resource): number {
  const version = ({ value }: Resource): number => Number(stringAt(value, 'metadata', 'resourceVersion'));
  return createdAt(right) - createdAt(left) || version(right) - version(left) || 0;
}
