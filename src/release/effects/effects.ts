import { stringAt } from '../../lib/json.js';
import { hasPlaceholder } from '../../lib/placeholder.js';
import { createdAt } from '../../capi/state.js';
import type { Effect, PoolDiff } from '../results.js';
import type { Difference } from './difference.js';
import { makesSameMachines, type Pool } from '../../capi/pool.js';
import type { Note } from './notes.js';
import { sumOf, type MachineGroup } from '../../capi/machines.js';

/** What a change does to one pool's machines. */
export interface Outcome {
  effects: Effect[];
  /** How many of today's machines go; null when that cannot be known. */
  machinesLost: number | null;
  /** `replace` is the worst that can happen, and may not. */
  isUncertain: boolean;
  replicas?: PoolDiff['replicas'];
  notes: Note[];
}

/** A pool that exists both before and after a change. */
export interface Transition {
  before: Pool;
  after: Pool;
  difference: Difference;
  /** The machines that it has before. */
  groups: readonly MachineGroup[];
  /** In milliseconds. */
  now: number;
}

const NO_IMPACT: Outcome = { effects: [], machinesLost: 0, isUncertain: false, notes: [] };
const only = (effect: Effect, ...remarks: Note[]): Outcome => ({ ...NO_IMPACT, effects: [effect], notes: remarks });
const mayReplace = (...remarks: Note[]): Outcome => ({
  ...only('replace', ...remarks),
  machinesLost: null,
  isUncertain: true,
});
const machinesIn = (batches: readonly MachineGroup[]): number | null => sumOf(batches.map(({ machines }) => machines));

/** Whether a batch was made before the pool's `rolloutAfter`, once that time has come. Undefined: cannot tell. */
function isExpired({ madeAt }: MachineGroup, { before, after, now }: Transition): boolean | undefined {
  const time = after.rolloutAfter;
  if (time === 0 || time > now) return false;
  if (madeAt !== undefined) return madeAt < time;
  const lastRequest = before.rolloutAfter <= now || before.rolloutAfter === time ? before.rolloutAfter : 0;
  return time <= Math.max(lastRequest, createdAt(before.resource)) ? false : undefined;
}

function hasWantedSpec({ madeFor }: MachineGroup, { before, after, difference }: Transition): boolean {
  return madeFor === before ? difference.changes.length === 0 : makesSameMachines(madeFor, after);
}

/** What the new spec does to the machines, apart from any change of size. */
function rollOf(transition: Transition): Outcome {
  const { before, after, difference, groups: batches, now } = transition;
  const isChanged = difference.changes.length > 0;
  if (after.type === 'set' || after.type === 'machine')
    return isChanged ? only('unapplied', { about: `${after.type}-keeps` }) : NO_IMPACT;

  const running = batches.filter(({ machines }) => machines !== 0);
  const outdated = running.filter((batch) => !hasWantedSpec(batch, transition) || isExpired(batch, transition));
  // An empty pool still moves to its new spec, and counts as rolling.
  const isDue = outdated.length > 0 || (isChanged && running.length === 0);
  const others = running.filter((batch) => !outdated.includes(batch));
  // A provider's MachinePool and a ClusterClass's templates are read again when they are edited; nothing else is.
  const rereads = ({ use }: Difference['edits'][number]): boolean =>
    after.type === 'class' || (after.type === 'machine-pool' && use.role === 'infrastructureRef');
  const isReread = difference.edits.some(rereads);
  const doubts: Note[] = [
    ...(others.some((batch) => isExpired(batch, transition) === undefined) ? [{ about: 'made-when' } as const] : []),
    ...(difference.patchInputs.length > 0 && !isDue ? [{ about: 'patches-decide' } as const] : []),
  ];

  if (after.pause || after.onDelete) {
    const waits = isDue || isReread || doubts.length > 0;
    if (waits) return only('hold', { about: after.pause ? 'paused' : 'on-delete' });
  } else if (isDue || isReread) {
    if (after.type === 'machine-pool') return mayReplace({ about: 'provider-decides' });
    if (after.type === 'other') return mayReplace({ about: 'unknown-kind' });
    if (after.type === 'class') return { ...mayReplace({ about: 'every-cluster' }), isUncertain: !isDue };
    const isExact = doubts.length === 0 && !others.some(({ mayBeOutdated: mayLag }) => mayLag);
    const isNews = isChanged || before.rolloutAfter !== after.rolloutAfter || before.pause || before.onDelete;
    return {
      ...only('replace', ...doubts, ...(isNews ? [] : [{ about: 'under-way' } as const])),
      machinesLost: isExact ? machinesIn(outdated) : null,
    };
  } else if (doubts.length > 0) return mayReplace(...doubts);
  else if (others.some(({ mayBeOutdated: mayLag }) => mayLag)) return mayReplace({ about: 'may-be-pending' });

  const isScheduled = after.rolloutAfter > now && after.rolloutAfter !== before.rolloutAfter;
  return isScheduled ? only('hold') : NO_IMPACT;
}

/** The size that a pool is set to, before and after. Null is "whatever an autoscaler has chosen". */
function sizesOf({ before, after, groups: batches }: Transition): { from: number | null; to: number | null } {
  const running = batches.filter(({ machines }) => machines !== 0);
  // A pause may have kept an earlier change of size from taking effect.
  const actual = before.pause && new Set(running.map(({ madeFor }) => madeFor)).size <= 1 ? machinesIn(running) : null;
  const from = actual ?? before.replicas ?? (before.range ? machinesIn(batches) : 1);
  if (after.replicas !== undefined) return { from, to: after.replicas };
  if (before.replicas === undefined || from === null) return { from, to: from };
  // Cluster API's webhook fills in a size that was dropped.
  return { from, to: after.range ? Math.min(after.range.max, Math.max(after.range.min, before.replicas)) : 1 };
}

/** `roll` is what the new spec does. The machines that it replaces go whatever the size. */
function scalingOf(transition: Transition, roll: Outcome): Outcome {
  const { before, after, groups: batches } = transition;
  if (after.type === 'class' || after.type === 'other') return NO_IMPACT;
  const { from, to } = sizesOf(transition);
  if (to === null) return NO_IMPACT;
  const keepsLast = after.type === 'control-plane' && to === 0;
  const present = machinesIn(batches);
  const replaced = roll.effects.includes('replace') ? roll.machinesLost : 0;
  const surplus = present === null || replaced === null ? null : Math.max(0, present - replaced - (keepsLast ? 1 : to));
  const shrinks = to < (from ?? before.range?.max ?? Infinity);
  if (!shrinks && to === from && (!surplus || after.pause)) return NO_IMPACT;

  const replicas = to === from ? undefined : { before: from, after: to };
  // Under spec.paused, Cluster API 1.13 scales a pool only while one of its MachineSets has the pool's spec.
  const hasSet = batches.some((batch) => hasWantedSpec(batch, transition) && !isExpired(batch, transition));
  if (after.pause === 'everything') return { ...only('hold', { about: 'paused' }), replicas };
  if (after.pause && !hasSet) return { ...only('hold', { about: 'paused-size' }), replicas };
  if (!shrinks && !surplus) return { ...only('scale-up'), replicas };

  const remarks: Note[] = [];
  if (after.replicas === undefined && to !== from) remarks.push({ about: 'default-size', size: to });
  if (before.range && present === null) remarks.push({ about: 'autoscaled' });
  if (keepsLast) remarks.push({ about: 'last-member' });
  return { ...only('scale-down', ...remarks), machinesLost: surplus, replicas };
}

/** An edit under the same name, which the objects that machines are made from do not pass on. */
function editsOf({ after, difference }: Transition, isRenamedKind: (kind: string) => boolean): Outcome {
  const remarks = difference.edits
    .filter(({ use }) => after.type !== 'machine-pool' || use.role !== 'infrastructureRef')
    .map(({ use: { kind, name } }): Note => {
      const wouldRoll = after.type !== 'set' && after.type !== 'machine';
      return {
        about: 'edited-in-place',
        kind,
        name,
        cure: !wouldRoll ? 'none' : isRenamedKind(kind) ? 'new-name' : 'kinds',
      };
    });
  if (remarks.length > 0 && after.type === 'machine') remarks.push({ about: 'machine-keeps' });
  if (remarks.length > 0 && after.type === 'machine-pool') remarks.push({ about: 'provider-decides' });
  return remarks.length > 0 ? only('unapplied', ...remarks) : NO_IMPACT;
}

/** What Cluster API does to the machines of a pool that stays. */
export function outcomeOf(transition: Transition, isRenamedKind: (kind: string) => boolean): Outcome {
  const { before, after, now } = transition;
  const hasMoved =
    after.type !== 'control-plane' && before.cluster && after.cluster && before.cluster !== after.cluster;
  if (hasMoved && after.type !== 'other') return only('unapplied', { about: 'cluster-changed' });
  const size = stringAt(after.resource.value, 'spec', 'replicas');
  if (size !== undefined && !hasPlaceholder(size) && after.type !== 'other')
    return only('unapplied', { about: 'size-as-text' });

  const roll = rollOf(transition);
  const scaling = scalingOf(transition, roll);
  const parts = [roll, scaling, editsOf(transition, isRenamedKind)];
  const effects = [...new Set(parts.flatMap((part) => part.effects))];
  const isScheduled = after.rolloutAfter > now && effects.length > 0;
  return {
    effects,
    machinesLost: sumOf(parts.map(({ machinesLost }) => machinesLost)),
    isUncertain: roll.isUncertain,
    replicas: scaling.replicas,
    notes: [
      ...parts.flatMap(({ notes: remarks }) => remarks),
      ...(isScheduled ? [{ about: 'roll-at', time: after.rolloutAfter } as const] : []),
    ],
  };
}

export const OUTCOME_OF_ADDING: Outcome = only('add');

/** `isKept`: Helm has been told to leave the object in the cluster. */
export function outcomeOfRemoving(pool: Pool, batches: readonly MachineGroup[], isKept: boolean): Outcome {
  if (isKept) return only('unapplied', { about: 'kept-by-helm' });
  // Cluster API refuses to drop a class that a Cluster uses.
  if (pool.type === 'class') return only('remove');
  const remarks: Note[] = pool.pause === 'everything' ? [{ about: 'removal-waits' }] : [];
  return { ...only('remove', ...remarks), machinesLost: machinesIn(batches) };
}
