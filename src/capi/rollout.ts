import { getIn, stringAt, type Json, type JsonObject } from '../lib/json.js';
import { isControlPlaneKind } from './kinds.js';

/** A MachineDeployment's or a control plane's strategy in machines, with the defaults that Cluster API's webhook would add. */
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

/** Where the strategy stands: wherever one is written, and else where this layout has it. */
function strategyPath(pool: JsonObject): string[] {
  const isControlPlane = isControlPlaneKind(stringAt(pool, 'kind') ?? '');
  const [older, newer] = [
    ['spec', isControlPlane ? 'rolloutStrategy' : 'strategy'],
    ['spec', 'rollout', 'strategy'],
  ];
  const written = [older, newer].find((path) => getIn(pool, ...path));
  return written ?? (stringAt(pool, 'apiVersion')?.endsWith('/v1beta2') ? newer : older);
}

/** `liveReplicas` stands in where an autoscaler, not the chart, sets the size. */
export function rolloutOf(pool: JsonObject, liveReplicas = 1): Rollout {
  const path = strategyPath(pool);
  const given = getIn(pool, 'spec', 'replicas');
  const replicas = typeof given === 'number' ? given : liveReplicas;
  const maxSurge = inMachines(getIn(pool, ...path, 'rollingUpdate', 'maxSurge'), replicas, Math.ceil) ?? 1;
  const unavailable = inMachines(getIn(pool, ...path, 'rollingUpdate', 'maxUnavailable'), replicas, Math.floor) ?? 0;
  const maxUnavailable = Math.min(maxSurge === 0 && unavailable === 0 ? 1 : unavailable, replicas);
  return { replicas, maxSurge, maxUnavailable, onDelete: stringAt(pool, ...path, 'type') === 'OnDelete', path };
}

/** No old machine goes while `replicas - maxUnavailable` or fewer are available, so no slot is ever freed. */
export function deadlocks({ replicas, maxUnavailable }: Rollout, capacity: number): boolean {
  return replicas > 0 && capacity <= replicas - maxUnavailable;
}

/** The smallest `maxUnavailable` with which a roll proceeds when at most `capacity` machines can run. */
export function unavailableFor({ replicas }: Rollout, capacity: number): number {
  return replicas - capacity + 1;
}
