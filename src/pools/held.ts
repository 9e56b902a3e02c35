import { annotationOf, type Resource } from '../kube/resource.js';

/** `upgrade --canary` writes this beside Cluster API's paused annotation. Its value is the canary's name. */
export const HELD_FOR = 'talos-hash/held-for';

export function canaryHolding({ value }: Resource): string | undefined {
  return annotationOf(value, HELD_FOR);
}
