import { groupBy } from '../lib/collections.js';
import { listAt, stringAt } from '../lib/json.js';
import { isPoolKind, isTopologyCopy } from './kinds.js';
import { clusterNameOf, normalVersion } from './settings.js';
import { countAt, createdAt, deletedAt, isStatusStale, numberAt, reportsRoll } from './state.js';
import { keyInAnyGroup } from '../lib/kube/identity.js';
import { labelOf, type Resource } from '../lib/kube/resource.js';
import type { Pool } from './pool.js';

/** Some of a pool's machines, all made from one spec. */
export interface Batch {
  madeFor: Pool;
  /** Null when it is not known. */
  machines: number | null;
  /** In milliseconds; undefined when it is not known. */
  madeAt?: number;
  /** They may be older than `madeFor`, since a change to the pool may be waiting or under way. */
  mayLag?: boolean;
}

/** With no cluster to ask, a pool is taken to have the machines that it was written for. */
export function batchesAsWritten(pool: Pool): Batch[] {
  const machines = pool.range ? null : (pool.replicas ?? null);
  return [{ madeFor: pool, machines, mayLag: pool.pause !== undefined || pool.onDelete }];
}

const OWNER_LABELS: Record<string, [kind: string, label: string]> = {
  MachineSet: ['MachineDeployment', 'cluster.x-k8s.io/deployment-name'],
  Machine: ['MachineSet', 'cluster.x-k8s.io/set-name'],
};
/** Which live MachineSets and Machines belong to which pool. */
export class Members {
  private readonly byOwner: Map<string | undefined, Resource[]>;
  private readonly owned = new Set<Resource>();
  private readonly inTopologies: Map<string, Resource[]>;

  constructor(live: readonly Resource[]) {
    const present = new Set(live.map(keyInAnyGroup));
    const ownerOf = (member: Resource): string | undefined => {
      const { kind, namespace } = member;
      const [labelledKind = '', label = ''] = OWNER_LABELS[kind] ?? [];
      const owner = listAt(member.value, 'metadata', 'ownerReferences').find((each) =>
        isPoolKind(stringAt(each, 'kind') ?? ''),
      );
      const name = stringAt(owner, 'name') ?? labelOf(member, label);
      const key = keyInAnyGroup({ kind: stringAt(owner, 'kind') ?? labelledKind, namespace, name });
      // A Machine is never a pool of its own just because its owner was not listed.
      if (present.has(key) || (owner !== undefined && kind === 'Machine')) this.owned.add(member);
      return key;
    };
    this.byOwner = groupBy(
      live.filter(({ kind }) => kind === 'MachineSet' || kind === 'Machine'),
      ownerOf,
    );
    this.inTopologies = groupBy(
      live.filter((each) => isTopologyCopy(each) && isPoolKind(each.kind) && each.kind !== 'MachineSet'),
      (each) => keyInAnyGroup({ kind: 'Cluster', namespace: each.namespace, name: topologyNameOf(each) }),
    );
  }

  /** A MachineDeployment's MachineSets; any other pool's Machines. */
  of(owner: Resource | undefined): Resource[] {
    return (owner && this.byOwner.get(keyInAnyGroup(owner))) ?? [];
  }

  machinesOf(owner: Resource): Resource[] {
    return this.of(owner).flatMap((member) => (member.kind === 'Machine' ? [member] : this.of(member)));
  }

  isOwned(resource: Resource): boolean {
    return this.owned.has(resource);
  }

  /** The object that runs a pool. For an entry of a Cluster's topology, Cluster API has made one. */
  runnerOf(pool: Pool): Resource | undefined {
    return pool.kind === 'Cluster' ? this.inTopologies.get(keyInAnyGroup(pool))?.[0] : pool.resource;
  }
}

/** The name that `sectionsOf` gives the entry from which this object was made. */
function topologyNameOf(resource: Resource): string {
  const entries = Object.entries({ machineDeployments: 'deployment-name', machinePools: 'pool-name' }).flatMap(
    ([list, label]) => {
      const name = labelOf(resource, `topology.cluster.x-k8s.io/${label}`);
      return name === undefined ? [] : [list, name];
    },
  );
  return [clusterNameOf(resource), ...entries].join('/');
}

/** A Machine that is being deleted has been lost already. */
function countMachines(owner: Resource, members: Members): number | null {
  if (owner.kind === 'Machine') return deletedAt(owner) ? 0 : 1;
  const machines = members.machinesOf(owner);
  if (machines.length > 0) return machines.filter((machine) => !deletedAt(machine)).length;
  if (numberAt(owner.value, 'status', 'observedGeneration')) return countAt(owner, 'status', 'replicas');
  return numberAt(owner.value, 'status', 'replicas') ?? numberAt(owner.value, 'spec', 'replicas') ?? null;
}

function controlPlaneBatches(pool: Pool, machines: readonly Resource[]): Batch[] {
  const mayLag = reportsRoll(pool.resource) || pool.onDelete || (Boolean(pool.pause) && isStatusStale(pool.resource));
  return machines.map((machine) => {
    const version = stringAt(machine.value, 'spec', 'version');
    const fields = version && pool.fields.version ? { ...pool.fields, version: normalVersion(version) } : pool.fields;
    const madeFor = fields.version === pool.fields.version ? pool : { ...pool, fields };
    return { madeFor, machines: deletedAt(machine) ? 0 : 1, madeAt: createdAt(machine), mayLag };
  });
}

/** A pause from its creation has kept it empty. Other types of pool can have machines with no object to show for them. */
function isUnstarted({ pause, type }: Pool, runner: Resource, members: Members): boolean {
  const isEmpty = members.of(runner).length === 0 && countAt(runner, 'status', 'replicas') === 0;
  return isEmpty && pause === 'everything' && (type === 'deployment' || type === 'set');
}

/** The machines that a live pool has. `read` is the `poolReader` of the live objects. */
export function liveBatches(pool: Pool, members: Members, read: (resource: Resource) => Pool[]): Batch[] {
  const runner = members.runnerOf(pool);
  if (!runner) return batchesAsWritten(pool);
  if (isUnstarted(pool, runner, members)) return [];
  const own = runner === pool.resource ? members.of(runner) : [];
  if (own.length > 0 && pool.type === 'control-plane') return controlPlaneBatches(pool, own);
  if (own.length === 0 || pool.type !== 'deployment')
    return [{ madeFor: pool, machines: countMachines(runner, members) }];
  return own.flatMap((set) =>
    read(set).map((madeFor) => ({ madeFor, machines: countMachines(set, members), madeAt: createdAt(set) })),
  );
}

/** Null if any of them is. */
export function sumOf(counts: readonly (number | null)[]): number | null {
  return counts.reduce((sum, count) => (sum === null || count === null ? null : sum + count), 0);
}
