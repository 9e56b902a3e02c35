import { formatPath, getIn, listAt, stringAt } from '../../base/json.js';
import type { Resource } from '../../kube/resource.js';
import { plural } from '../../base/text.js';
import { deadlocks, unavailableFor, type Rollout } from '../../capi/rollout.js';
import { conditionOf, countAt, createdAt, deletedAt, holds, rollRequestedAt, timeAt, type LivePool } from './pools.js';

export interface Machines {
  wanted: number;
  new: number;
  newAvailable: number;
  old: number;
  oldAvailable: number;
}

export interface Stall {
  cause: 'no-machine-set' | 'deleting' | 'not-created' | 'not-available' | 'deadlock' | 'controller';
  /** For a deadlock: the smallest value that lets an old machine go. */
  maxUnavailable: number | null;
}

const NAMES_SHOWN = 3;

export function total(sets: readonly Resource[], ...path: string[]): number {
  return sets.reduce((sum, set) => sum + countAt(set, ...path), 0);
}

/** The API server records when each writer last changed its fields: the only trace of a rollback or a resumption. */
function specWrittenAt({ value }: Resource): number[] {
  return listAt(value, 'metadata', 'managedFields')
    .filter((entry) => getIn(entry, 'fieldsV1', 'f:spec') !== undefined)
    .map((entry) => timeAt(entry, 'time'));
}

function becameAt(resource: Resource, type: string, status: 'True' | 'False'): number {
  const condition = conditionOf(resource, type);
  return stringAt(condition, 'status') === status ? timeAt(condition, 'lastTransitionTime') : 0;
}

/**
 * The last step forward, by the cluster's own timestamps. That a new Machine was created is none: a health check that
 * replaces a queuing Machine every ten minutes would hide a deadlock for ever.
 */
export function lastProgress(pool: LivePool, machines: Machines, now: number): number {
  const { resource, newSet, oldSets, newMachines, oldMachines } = pool;
  return [
    ...[resource, ...(newSet ? [newSet] : []), ...oldSets].flatMap((each) => [createdAt(each), ...specWrittenAt(each)]),
    rollRequestedAt(resource, now),
    becameAt(resource, 'Paused', 'False'),
    ...oldMachines.map(deletedAt),
    ...newMachines.flatMap((machine) => ['Available', 'NodeHealthy'].map((type) => becameAt(machine, type, 'True'))),
    // A pool that loses a machine long after its roll gets the same time to replace it.
    machines.old === 0 ? becameAt(resource, 'MachinesReady', 'False') : 0,
  ].reduce((latest, time) => Math.max(latest, time));
}

function named(machines: readonly Resource[]): string {
  const names = machines.slice(0, NAMES_SHOWN).map(({ name, value }) => {
    const phase = stringAt(value, 'status', 'phase');
    return phase ? `${name} (${phase})` : name;
  });
  return names.join(', ') + (machines.length > NAMES_SHOWN ? ` and ${machines.length - NAMES_SHOWN} more` : '');
}

/** Why a pool does not move, and what to do about it. */
export function explainStall(pool: LivePool, machines: Machines, rollout: Rollout): { stall: Stall; says: string[] } {
  const { newSet, oldSets, newMachines, oldMachines } = pool;
  const because = (cause: Stall['cause'], ...says: string[]): { stall: Stall; says: string[] } => ({
    stall: { cause, maxUnavailable: null },
    says: says.filter(Boolean),
  });
  const seeController = 'fix: see that the Cluster API controller runs, and read its log.';
  if (!newSet) return because('no-machine-set', "No MachineSet has the pool's present spec.", seeController);

  const leaving = [...oldMachines, ...(machines.new > machines.wanted ? newMachines : [])].filter(deletedAt);
  const oldWanted = total(oldSets, 'spec', 'replicas');
  if (leaving.length > 0 || total(oldSets, 'status', 'replicas') > oldWanted) {
    return because(
      'deleting',
      leaving.length > 0 ? `Still being deleted: ${named(leaving)}.` : 'An old MachineSet has not scaled down as told.',
      "fix: read the Machines' conditions; a PodDisruptionBudget, a volume or a deletion hook may hold them.",
    );
  }

  const asked = countAt(newSet, 'spec', 'replicas');
  if (machines.new < asked) {
    const says = `MachineSet ${newSet.name} has created ${machines.new} of ${plural(asked, 'machine')}.`;
    return because('not-created', says, "fix: read that MachineSet's conditions and events.");
  }

  const pending = newMachines.filter(
    (machine) => !holds(machine, conditionOf(machine, 'Available') ? 'Available' : 'NodeHealthy'),
  );
  const waitingFor = pending.length > 0 ? `Not available: ${named(pending)}.` : '';
  const isWaiting = machines.newAvailable < machines.new;
  if (oldWanted === 0 && isWaiting) {
    return because(
      'not-available',
      `${machines.newAvailable} of ${plural(machines.wanted, 'machine')} available, and no old one is left to make room.`,
      waitingFor,
      "fix: read the Machines' conditions; add capacity if they are queuing, or roll back if they cannot boot.",
    );
  }

  const counted = oldWanted + machines.newAvailable;
  if (!isWaiting || !deadlocks(rollout, counted))
    return because('controller', 'The strategy allows a next step, but none was taken.', seeController);

  const { replicas, maxUnavailable, path } = rollout;
  const floor = replicas - maxUnavailable;
  const cure = unavailableFor(rollout, counted);
  const { says } = because(
    'deadlock',
    `${replicas} replicas - ${maxUnavailable} maxUnavailable = ${floor} must stay. ` +
      `${oldWanted} old + ${machines.newAvailable} new available = ${counted}, so no old machine may go.`,
    waitingFor,
    `fix: if the new machines are queuing for capacity, add some, or set ${formatPath([...path, 'rollingUpdate', 'maxUnavailable'])} ` +
      `to ${cure}. If they cannot boot, roll back: that setting would cost a working machine.`,
  );
  return { stall: { cause: 'deadlock', maxUnavailable: cure }, says };
}
