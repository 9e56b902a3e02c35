import { annotationOf, type Resource } from '../lib/kube/resource.js';

/** In its first revision, `upgrade --canary` leaves the other pools as they were, with the canary's name under this key. */
export const HELD_FOR = 'talos-hash/held-for';

export function canaryHolding({ value }: Resource): string | undefined {
  return annotationOf(value, HELD_FOR);
}
