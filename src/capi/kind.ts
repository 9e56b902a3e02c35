import type { Json } from '../lib/json.js';
import type { FindResource } from '../lib/kube/lookup.js';
import type { Resource } from '../lib/kube/resource.js';
import type { FieldLists } from './fields.js';
import type { Pool, PoolType } from './pool.js';

/**
 * All that we know about one kind of object that describes machines, such as MachineDeployment. Each file in kinds/
 * exports one, and kinds.ts lists them. kinds/rke2-control-plane.ts is a short example to copy.
 */
export interface PoolKind {
  kind: string;
  group: string;
  /** As the API server's discovery gives it: `machinedeployments`. */
  plural: string;
  category: 'workers' | 'control-plane' | 'machine' | 'cluster' | 'class';
  /** Where the object states its Kubernetes version, if it does. */
  versionPath?: readonly string[];
  /** The pools in one object, in any of its API versions. */
  read(resource: Resource): PoolEntry[];
  /** Where an entry's `spec` names templates. Of several paths for the same role, the first that is set counts. */
  templates: readonly string[];
  /** What a change to each other field of an entry's `spec` does. */
  fields: FieldLists;
  machines: MachineSource;
  /**
   * For a provider that does not report outdated Machines under OnDelete: whether this one is. `find` gives the
   * Machine's bootstrap config and infrastructure machine.
   */
  isOutdated?: (machine: Resource, pool: Pool, find: FindResource) => boolean;
}

/**
 * Where a live pool's machines are counted:
 * - `machine-sets`: in the MachineSets that it owns;
 * - `machines`: it owns a Machine for each, and may count them in its status;
 * - `provider`: in its status and its `providerIDList`, since its provider need not create Machines;
 * - `itself`: it is the one machine;
 * - `topology`: in the object that Cluster API has made for the entry;
 * - `none`: it has no machines;
 * - `unknown`: as for `machines`, but finding none proves nothing.
 */
type MachineSource = 'machine-sets' | 'machines' | 'provider' | 'itself' | 'topology' | 'none' | 'unknown';

type Settings = Pick<
  Pool,
  'isControlPlane' | 'replicas' | 'range' | 'strategy' | 'rolloutAfter' | 'patchInputs' | 'updatedInPlace'
>;

/**
 * The part of an object that describes one pool. A MachineDeployment has one entry. A Cluster has one for the control
 * plane of its topology, and one for each item of its workers.
 */
export interface PoolEntry extends Partial<Settings> {
  type: PoolType;
  /** Follows the object's name in the pool's: `machineDeployments/blue`. */
  suffix?: string;
  /** The fields that concern this pool. The kind's `templates` and `fields` are paths in it. */
  spec: Json | undefined;
  /** It has a MachineDeployment's `spec.paused`. */
  isRolloutPaused?: boolean;
}
