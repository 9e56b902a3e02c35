// The table of kinds, and the questions that other code asks of it in place of testing a kind's name.
import { getIn } from '../lib/json.js';
import { CONTROL_PLANE_GROUP, CORE_GROUP, isClusterApiGroup } from '../lib/kube/groups.js';
import type { Resource } from '../lib/kube/resource.js';
import type { PoolKind } from './kind.js';
import { clusterClass } from './kinds/cluster-class.js';
import { cluster } from './kinds/cluster.js';
import { k0smotronControlPlane, kamajiControlPlane } from './kinds/hosted-control-planes.js';
import { k0sControlPlane } from './kinds/k0s-control-plane.js';
import { kThreesControlPlane } from './kinds/kthrees-control-plane.js';
import { kubeadmControlPlane } from './kinds/kubeadm-control-plane.js';
import { machineDeployment } from './kinds/machine-deployment.js';
import { machinePool } from './kinds/machine-pool.js';
import { machineSet } from './kinds/machine-set.js';
import { machine } from './kinds/machine.js';
import { rke2ControlPlane } from './kinds/rke2-control-plane.js';
import { talosControlPlane } from './kinds/talos-control-plane.js';
import { unknownControlPlane } from './kinds/unknown-control-plane.js';

/** The order of the core kinds shows in Flux patches that users have stored, so add new kinds at the end. */
export const POOL_KINDS: readonly PoolKind[] = [
  machineDeployment,
  machineSet,
  machinePool,
  clusterClass,
  cluster,
  machine,
  talosControlPlane,
  kubeadmControlPlane,
  rke2ControlPlane,
  kThreesControlPlane,
  k0sControlPlane,
  k0smotronControlPlane,
  kamajiControlPlane,
];

/** An object, an API type or a reference. Where the group is not known, the kind is taken to be Cluster API's. */
export interface Typed {
  group?: string | undefined;
  kind: string;
}

const BY_NAME = new Map(POOL_KINDS.map((each) => [each.kind, each]));
const HEALTH_CHECK = 'MachineHealthCheck';

export function isTemplateKind(kind: string): boolean {
  return kind.endsWith('Template');
}

/** The table's entry for a type; undefined for one that describes no machines. */
export function poolKindOf({ group = CORE_GROUP, kind }: Typed): PoolKind | undefined {
  if (!isClusterApiGroup(group)) return undefined;
  // Some managed control planes, such as Azure's, are in their provider's infrastructure group.
  const looksLikeControlPlane =
    kind.endsWith('ControlPlane') || (group === CONTROL_PLANE_GROUP && !isTemplateKind(kind));
  return BY_NAME.get(kind) ?? (looksLikeControlPlane ? unknownControlPlane : undefined);
}

const isIn =
  (...categories: PoolKind['category'][]) =>
  (type: Typed): boolean =>
    categories.some((category) => category === poolKindOf(type)?.category);

/** A MachineDeployment, MachineSet or MachinePool. */
export const isWorkerPool = isIn('workers');
/** Of any kind, known or not, with machines or hosted. */
export const isControlPlane = isIn('control-plane');
/** A worker pool or a control plane: what can own Machines, and what Cluster API makes for a topology. */
export const isMachineOwner = isIn('workers', 'control-plane');
export const isMachine = isIn('machine');
export const isCluster = isIn('cluster');
export const isClusterClass = isIn('class');
export const isMachineSet = (type: Typed): boolean => poolKindOf(type) === machineSet;
export const isMachineDeployment = (type: Typed): boolean => poolKindOf(type) === machineDeployment;
export const isMachinePool = (type: Typed): boolean => poolKindOf(type) === machinePool;
export const isHealthCheck = ({ kind }: Typed): boolean => kind === HEALTH_CHECK;

/** Whether a plan needs the live objects of this type, whatever the render holds. */
export function isNeededForPlan(type: Typed & { group: string }): boolean {
  const isRelated = isClusterApiGroup(type.group) && (isTemplateKind(type.kind) || isHealthCheck(type));
  return isRelated || poolKindOf(type) !== undefined;
}

/** The core kinds that can name a bootstrap template. */
export const BOOTSTRAP_CONSUMERS = POOL_KINDS.filter(isIn('workers', 'class')).map(({ kind }) => kind);

/** The core kinds that can name a template of any sort. Control planes can too, but each provider has its own kind. */
export const TEMPLATE_CONSUMERS = [...BOOTSTRAP_CONSUMERS, HEALTH_CHECK, cluster.kind];

/** A ClusterClass, or a Cluster that has a topology. Cluster API makes their pools, and passes each change on. */
export function definesTopology(resource: Resource): boolean {
  return isClusterClass(resource) || (isCluster(resource) && getIn(resource.value, 'spec', 'topology') !== undefined);
}

/** A pool or a template that Cluster API has made for a topology, and manages itself. It inherits our annotations. */
export function isTopologyCopy(resource: Resource): boolean {
  return getIn(resource.value, 'metadata', 'labels', `topology.${CORE_GROUP}/owned`) !== undefined;
}
