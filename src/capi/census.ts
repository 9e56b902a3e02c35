import { stringAt } from '../lib/json.js';
import {
  conditionIs,
  conditionOf,
  countAt,
  createdAt,
  isStatusStale,
  numberAt,
  reportsRoll,
  upToDateCount,
} from './state.js';
import { annotationOf, type Resource } from '../lib/kube/resource.js';
import { makesSameMachines, type Pool } from './pool.js';
import type { Ownership } from './ownership.js';

/** A machine is new when it has the pool's present spec. */
export interface Machines {
  wanted: number;
  new: number;
  newAvailable: number;
  old: number;
  oldAvailable: number;
}

/** A live pool's MachineSets and Machines, sorted into new and old. */
export interface Census {
  pool: Pool;
  machines: Machines;
  /** Undefined until the controller has made a set for the pool's present spec, and for a kind that has no sets. */
  newSet: Resource | undefined;
  oldSets: Pool[];
  newMachines: Resource[];
  oldMachines: Resource[];
  /** The counts date from before the last change of the spec. */
  isStale: boolean;
}

export function total(sets: readonly Pool[], ...path: string[]): number {
  return sets.reduce((sum, { resource }) => sum + countAt(resource, ...path), 0);
}

export function isAvailable(machine: Resource): boolean {
  return conditionIs(machine, conditionOf(machine, 'Available') ? 'Available' : 'NodeHealthy');
}

/** With Cluster API's InPlaceUpdates gate. Such a Machine counts as unavailable, but it has its host. */
export function isUpdating(machine: Resource): boolean {
  return conditionIs(machine, 'Updating') || stringAt(machine.value, 'status', 'phase') === 'Updating';
}

/** By spec and not by revision: the old set keeps the pool's revision while the pool is paused or blocked. */
function newSetOf(pool: Pool, sets: readonly Pool[], now: number): Pool | undefined {
  const revision = ({ resource }: Pool): number =>
    Number(annotationOf(resource.value, 'machinedeployment.clusters.x-k8s.io/revision')) || 0;
  const notBefore = pool.rolloutAfter <= now ? pool.rolloutAfter : 0;
  return sets
    .filter((set) => makesSameMachines(set, pool) && createdAt(set.resource) >= notBefore)
    .sort((left, right) => revision(right) - revision(left))[0];
}

function censusOfSets(pool: Pool, sets: readonly Pool[], members: Ownership, now: number): Census {
  const fresh = pool.type === 'set' ? pool : newSetOf(pool, sets, now);
  const [newSet, oldSets] = [fresh?.resource, sets.filter((set) => set !== fresh)];
  return {
    pool,
    newSet,
    oldSets,
    machines: {
      wanted: pool.replicas ?? (newSet ? countAt(newSet, 'spec', 'replicas') : 1),
      new: countAt(newSet, 'status', 'replicas'),
      newAvailable: countAt(newSet, 'status', 'availableReplicas'),
      old: total(oldSets, 'status', 'replicas'),
      oldAvailable: total(oldSets, 'status', 'availableReplicas'),
    },
    newMachines: members.ownedBy(newSet),
    oldMachines: oldSets.flatMap(({ resource }) => members.ownedBy(resource)),
    isStale: isStatusStale(pool.resource) || (newSet !== undefined && isStatusStale(newSet)),
  };
}

/** Sidero's provider gives the number only in a condition's message. */
function outdatedCount({ resource, fields }: Pool, machines: readonly Resource[]): number {
  const present = countAt(resource, 'status', 'replicas');
  const message = stringAt(conditionOf(resource, 'MachinesSpecUpToDate'), 'message') ?? '';
  const reported = Number(
    /^Rolling (\d+) replicas/.exec(message)?.[1] ?? present - (upToDateCount(resource) ?? present),
  );
  const isOtherVersion = ({ value }: Resource): boolean =>
    fields.version !== undefined && (stringAt(value, 'spec', 'version') ?? fields.version) !== fields.version;
  return Math.max(reported, machines.filter(isOtherVersion).length, reportsRoll(resource) ? 1 : 0);
}

/** A control plane or a MachinePool reports its own counts. Its oldest Machines are taken for the outdated ones. */
function censusOfReport(pool: Pool, members: Ownership): Census {
  const { resource } = pool;
  const machines = [...members.ownedBy(resource)].sort((left, right) => createdAt(left) - createdAt(right));
  const old = outdatedCount(pool, machines);
  const [oldMachines, newMachines] = [machines.slice(0, old), machines.slice(old)];
  const fresh = Math.max(0, countAt(resource, 'status', 'replicas') - old);
  const ready = countAt(resource, 'status', 'readyReplicas');
  const oldAvailable = Math.min(ready, machines.length > 0 ? oldMachines.filter(isAvailable).length : old);
  const wanted = numberAt(resource.value, 'spec', 'replicas') ?? 1;
  return {
    pool,
    newSet: undefined,
    oldSets: [],
    machines: { wanted, new: fresh, newAvailable: Math.min(fresh, ready - oldAvailable), old, oldAvailable },
    newMachines,
    oldMachines,
    isStale: isStatusStale(resource),
  };
}

function censusOfMachine(pool: Pool): Census {
  const { resource } = pool;
  const machines = { wanted: 1, new: 1, newAvailable: Number(isAvailable(resource)), old: 0, oldAvailable: 0 };
  const isStale = isStatusStale(resource);
  return { pool, machines, newSet: undefined, oldSets: [], newMachines: [resource], oldMachines: [], isStale };
}

/** `read` is the `poolReader` of the live objects. */
export function censusOf(pool: Pool, members: Ownership, read: (resource: Resource) => Pool[], now: number): Census {
  if (pool.type === 'machine') return censusOfMachine(pool);
  if (pool.type === 'set') return censusOfSets(pool, [], members, now);
  if (pool.type === 'deployment') return censusOfSets(pool, members.ownedBy(pool.resource).flatMap(read), members, now);
  return censusOfReport(pool, members);
}
