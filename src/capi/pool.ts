import { equal, type JsonObject } from '../lib/json.js';
import type { SizeRange } from './settings.js';
import type { Resource } from '../lib/kube/resource.js';

/**
 * How a pool reacts to a change:
 * - `deployment` and `control-plane` replace their machines;
 * - `machine-pool` leaves that to its provider;
 * - `set` and `machine` keep the machines that they have;
 * - `class` is a part of a ClusterClass, and stands for that part of every Cluster of the class;
 * - `other` is an object of a kind that we do not know, which names a template.
 */
export type PoolType = 'deployment' | 'control-plane' | 'machine-pool' | 'set' | 'machine' | 'class' | 'other';

export interface TemplateUse {
  /** What it is to the pool, such as `configRef`. */
  role: string;
  /** Undefined when the reference gives none. */
  group: string | undefined;
  kind: string;
  name: string;
  /** Undefined when the template is not among the objects. */
  template: Resource | undefined;
}

/** A group of machines, read the same way from v1beta1 and v1beta2, and from a render and a cluster. */
export interface Pool {
  resource: Resource;
  kind: string;
  namespace: string | undefined;
  /** For one of several pools in an object: `OBJECT/machineDeployments/ENTRY`. */
  name: string;
  type: PoolType;
  isControlPlane: boolean;
  cluster: string | undefined;
  /** A change to one of these, or to the name of one of `uses`, calls for new machines. */
  fields: JsonObject;
  uses: TemplateUse[];
  /** What a ClusterClass's patches work from. Whether a change here reaches this pool cannot be told. */
  patchInputs: JsonObject;
  /** As written. */
  replicas: number | undefined;
  /** Set when something other than the chart, such as an autoscaler, chooses the size. */
  range: SizeRange | undefined;
  /** `rollouts` is a MachineDeployment's `spec.paused`; `everything` is the annotation, or a paused Cluster. */
  pause: 'rollouts' | 'everything' | undefined;
  onDelete: boolean;
  /** Machines made before this time are replaced once it has come. In milliseconds; 0 for none. */
  rolloutAfter: number;
}

/** Whether machines made for one pool would also do for the other. */
export function makesSameMachines(left: Pool, right: Pool): boolean {
  const references = ({ uses }: Pool): string[] => uses.map(({ role, kind, name }) => `${role} ${kind} ${name}`).sort();
  return equal(left.fields, right.fields) && equal(references(left), references(right));
}
