import { stringAt } from '../lib/json.js';
import { normalVersion } from './settings.js';
import { countAt, createdAt, deletedAt, isStatusStale, numberAt, reportsRoll } from './state.js';
import type { Resource } from '../lib/kube/resource.js';
import type { Ownership } from './ownership.js';
import type { Pool } from './pool.js';

/** Some of a pool's machines, all made from one spec. */
export interface MachineGroup {
  madeFor: Pool;
  /** Null when it is not known. */
  machines: number | null;
  /** In milliseconds; undefined when it is not known. */
  madeAt?: number;
  /** They may be older than `madeFor`, since a change to the pool may be waiting or under way. */
  mayBeOutdated?: boolean;
}

/** With no cluster to ask, a pool is taken to have the machines that it was written for. */
export function machinesAsWritten(pool: Pool): MachineGroup[] {
  const machines = pool.range ? null : (pool.replicas ?? null);
  return [{ madeFor: pool, machines, mayBeOutdated: pool.pause !== undefined || pool.onDelete }];
}

/** A Machine that is being deleted has been lost already. */
function countMachines(owner: Resource, members: Ownership): number | null {
  if (owner.kind === 'Machine') return deletedAt(owner) ? 0 : 1;
  const machines = members.machinesOf(owner);
  if (machines.length > 0) return machines.filter((machine) => !deletedAt(machine)).length;
  if (numberAt(owner.value, 'status', 'observedGeneration')) return countAt(owner, 'status', 'replicas');
  return numberAt(owner.value, 'status', 'replicas') ?? numberAt(owner.value, 'spec', 'replicas') ?? null;
}

function controlPlaneBatches(pool: Pool, machines: readonly Resource[]): MachineGroup[] {
  const mayLag = reportsRoll(pool.resource) || pool.onDelete || (Boolean(pool.pause) && isStatusStale(pool.resource));
  return machines.map((machine) => {
    const version = stringAt(machine.value, 'spec', 'version');
    const fields = version && pool.fields.version ? { ...pool.fields, version: normalVersion(version) } : pool.fields;
    const madeFor = fields.version === pool.fields.version ? pool : { ...pool, fields };
    return { madeFor, machines: deletedAt(machine) ? 0 : 1, madeAt: createdAt(machine), mayLag };
  });
}

/** A pause from its creation has kept it empty. Other types of pool can have machines with no object to show for them. */
function isUnstarted({ pause, type }: Pool, runner: Resource, members: Ownership): boolean {
  const isEmpty = members.ownedBy(runner).length === 0 && countAt(runner, 'status', 'replicas') === 0;
  return isEmpty && pause === 'everything' && (type === 'deployment' || type === 'set');
}

/** The machines that a live pool has. `read` is the `poolReader` of the live objects. */
export function liveMachines(pool: Pool, members: Ownership, read: (resource: Resource) => Pool[]): MachineGroup[] {
  const runner = members.objectFor(pool);
  if (!runner) return machinesAsWritten(pool);
  if (isUnstarted(pool, runner, members)) return [];
  const own = runner === pool.resource ? members.ownedBy(runner) : [];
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
