import { getIn, stringAt, type Json, type JsonObject } from '../base/json.js';

/** A MachineDeployment's strategy in machines, with the defaults that Cluster API's webhook would add. */
export interface Rollout {
  replicas: number;
  maxSurge: number;
  maxUnavailable: number;
  /** Machines are replaced only when someone deletes them. */
  onDelete: boolean;
  /** Where the strategy is, or would be, written. */
  path: string[];
}

function inMachines(value: Json | undefined, replicas: number, round: (exact: number) => number): number | undefined {
  if (typeof value !== 'string') return typeof value === 'number' ? value : undefined;
  return value.endsWith('%') ? round((replicas * parseInt(value, 10)) / 100) : Number(value);
}

/** Reads v1beta1 and v1beta2. `liveReplicas` stands in where an autoscaler, not the chart, sets the size. */
export function rolloutOf(deployment: JsonObject, liveReplicas = 1): Rollout {
  const path = stringAt(deployment, 'apiVersion')?.endsWith('/v1beta1')
    ? ['spec', 'strategy']
    : ['spec', 'rollout', 'strategy'];
  const given = getIn(deployment, 'spec', 'replicas');
  const replicas = typeof given === 'number' ? given : liveReplicas;
  const maxSurge = inMachines(getIn(deployment, ...path, 'rollingUpdate', 'maxSurge'), replicas, Math.ceil) ?? 1;
  const unavailable =
    inMachines(getIn(deployment, ...path, 'rollingUpdate', 'maxUnavailable'), replicas, Math.floor) ?? 0;
  const maxUnavailable = Math.min(maxSurge === 0 && unavailable === 0 ? 1 : unavailable, replicas);
  return { replicas, maxSurge, maxUnavailable, onDelete: stringAt(deployment, ...path, 'type') === 'OnDelete', path };
}

/** No old machine goes while `replicas - maxUnavailable` or fewer are available, so no slot is ever freed. */
export function deadlocks({ replicas, maxUnavailable }: Rollout, capacity: number): boolean {
  return replicas > 0 && capacity <= replicas - maxUnavailable;
}

/** The smallest `maxUnavailable` with which a roll proceeds when at most `capacity` machines can run. */
export function unavailableFor({ replicas }: Rollout, capacity: number): number {
  return replicas - capacity + 1;
}
