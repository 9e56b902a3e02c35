import { getIn } from '../lib/json.js';
import { CORE_GROUP } from '../lib/kube/groups.js';
import type { Resource } from '../lib/kube/resource.js';

/** The kinds that keep a number of worker machines. */
export const WORKER_KINDS = ['MachineDeployment', 'MachineSet', 'MachinePool'];

/** The core kinds that can name a bootstrap template. */
export const BOOTSTRAP_CONSUMERS = [...WORKER_KINDS, 'ClusterClass'];

/** The core kinds that can name a template of any sort. Control planes can too, but each provider has its own kind. */
export const TEMPLATE_CONSUMERS = [...BOOTSTRAP_CONSUMERS, 'MachineHealthCheck', 'Cluster'];

export function isControlPlaneKind(kind: string): boolean {
  return kind.endsWith('ControlPlane');
}

export function isPoolKind(kind: string): boolean {
  return WORKER_KINDS.includes(kind) || isControlPlaneKind(kind);
}

export function isTemplateKind(kind: string): boolean {
  return kind.endsWith('Template');
}

/** Cluster API copies a ClusterClass's templates for each cluster, annotations and all, and manages the copies itself. */
export function isTopologyCopy({ value }: Resource): boolean {
  return getIn(value, 'metadata', 'labels', `topology.${CORE_GROUP}/owned`) !== undefined;
}
