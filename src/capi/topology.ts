// What a Cluster's topology and its ClusterClass have in common.
import { stringAt, type Json, type JsonObject } from '../lib/json.js';
import type { Identity } from '../lib/kube/identity.js';
import type { Resource } from '../lib/kube/resource.js';

/** The lists under `workers`, and the label by which an object that Cluster API made names its item. */
export const WORKER_LISTS = [
  { list: 'machineDeployments', type: 'deployment', label: 'topology.cluster.x-k8s.io/deployment-name' },
  { list: 'machinePools', type: 'machine-pool', label: 'topology.cluster.x-k8s.io/pool-name' },
] as const;

/** The ClusterClass of a Cluster's topology, in v1beta1 or v1beta2. */
export function classNamedBy({ value, namespace }: Resource): Omit<Identity, 'group'> {
  const text = (...path: string[]): string | undefined => stringAt(value, 'spec', 'topology', ...path) || undefined;
  return {
    kind: 'ClusterClass',
    namespace: text('classNamespace') ?? text('classRef', 'namespace') ?? namespace,
    name: text('class') ?? text('classRef', 'name'),
  };
}

/** A list of named items as a mapping, so that a change is reported under the item's name. The last of a name wins. */
export function byName(list: readonly Json[], valueOf: (item: Json) => Json | undefined): JsonObject {
  return Object.fromEntries(list.map((item) => [stringAt(item, 'name') ?? '', valueOf(item) ?? null]));
}
