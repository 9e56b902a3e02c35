// Where a pool's settings stand. A list of paths holds v1beta1's, then v1beta2's.
import { getIn, stringAt, type Json } from '../lib/json.js';
import { annotationOf, labelOf, type Resource } from '../lib/kube/resource.js';

export const MACHINE_SPEC = ['spec', 'template', 'spec'];
export const PAUSED_ANNOTATION = 'cluster.x-k8s.io/paused';
export const ROLLOUT_AFTER = [
  ['spec', 'rolloutAfter'],
  ['spec', 'rollout', 'after'],
];

export interface SizeRange {
  min: number;
  max: number;
}
export const ANY_SIZE: SizeRange = { min: 0, max: Infinity };

/** The Cluster that an object names. A control plane names none until it is live. */
export function clusterNameOf(resource: Resource): string | undefined {
  if (resource.kind === 'Cluster') return resource.name;
  return stringAt(resource.value, 'spec', 'clusterName') ?? labelOf(resource, 'cluster.x-k8s.io/cluster-name');
}

/** As Cluster API's webhooks store it: `1.34.1` becomes `v1.34.1`. */
export function normalVersion(version: Json): Json {
  return typeof version === 'string' && /^\d/.test(version) ? `v${version}` : version;
}

/** The bounds within which cluster-autoscaler sizes a pool, if these annotations hand it over. */
export function autoscalerRange(annotations: Json | undefined): SizeRange | undefined {
  const [min = NaN, max = NaN] = ['min', 'max'].map((end) =>
    Number(getIn(annotations, `cluster.x-k8s.io/cluster-api-autoscaler-node-group-${end}-size`)),
  );
  return Number.isInteger(min) && Number.isInteger(max) ? { min, max } : undefined;
}

/** A MachinePool whose provider scales it, whatever `replicas` says. */
export function isSizedByProvider({ value }: Resource): boolean {
  return (annotationOf(value, 'cluster.x-k8s.io/replicas-managed-by') ?? 'false') !== 'false';
}
