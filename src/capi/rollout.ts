import { getIn, stringAt, type Json, type JsonObject } from '../lib/json.js';

/** How a pool replaces its machines, as written: `maxSurge` may be `1`, `"25%"`, or not given. */
export interface Strategy {
  maxSurge?: Json | undefined;
  maxUnavailable?: Json | undefined;
  /** Machines are replaced only when someone deletes them. */
  onDelete: boolean;
  /** Where it is, or would be, written. Undefined for a kind that has no such setting. */
  path: string[] | undefined;
}

/**
 * A strategy in whole machines, with the defaults that Cluster API's webhook would add. With 4 replicas, a `maxSurge` of 1
 * and a `maxUnavailable` of 0, a roll runs 5 machines and keeps 4 available.
 */
export interface Rollout {
  replicas: number;
  maxSurge: number;
  maxUnavailable: number;
}

/** The strategy at whichever of these paths under `spec` is written, and else at that of the object's API version. */
export function strategyOf(value: JsonObject, inV1beta1: string, inV1beta2 = inV1beta1): Strategy {
  const [older, newer] = [
    ['spec', ...inV1beta1.split('.')],
    ['spec', ...inV1beta2.split('.')],
  ];
  const written = [older, newer].find((each) => getIn(value, ...each));
  const path = written ?? (stringAt(value, 'apiVersion')?.endsWith('/v1beta2') ? newer : older);
  return {
    maxSurge: getIn(value, ...path, 'rollingUpdate', 'maxSurge'),
    maxUnavailable: getIn(value, ...path, 'rollingUpdate', 'maxUnavailable'),
    onDelete: stringAt(value, ...path, 'type') === 'OnDelete',
    path,
  };
}

/** For a kind whose provider chooses the surge itself. */
export const fixedStrategy = (maxSurge: number): Strategy => ({ maxSurge, onDelete: false, path: undefined });

function inMachines(value: Json | undefined, replicas: number, round: (exact: number) => number): number | undefined {
  if (typeof value !== 'string') return typeof value === 'number' ? value : undefined;
  return value.endsWith('%') ? round((replicas * parseInt(value, 10)) / 100) : Number(value);
}

export function rolloutOf(strategy: Strategy | undefined, replicas: number): Rollout {
  const maxSurge = inMachines(strategy?.maxSurge, replicas, Math.ceil) ?? 1;
  const unavailable = inMachines(strategy?.maxUnavailable, replicas, Math.floor) ?? 0;
  const maxUnavailable = Math.min(maxSurge === 0 && unavailable === 0 ? 1 : unavailable, replicas);
  return { replicas, maxSurge, maxUnavailable };
}

/** No old machine goes while `replicas - maxUnavailable` or fewer are available, so no slot is ever freed. */
export function deadlocks({ replicas, maxUnavailable }: Rollout, capacity: number): boolean {
  return replicas > 0 && capacity <= replicas - maxUnavailable;
}

/** The smallest `maxUnavailable` with which a roll proceeds when at most `capacity` machines can run. */
export function unavailableFor({ replicas }: Rollout, capacity: number): number {
  return replicas - capacity + 1;
}
