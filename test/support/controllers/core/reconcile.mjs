import { clusterOf, holds, isLeaving, isPaused, withConditions, withFinalizer } from '../objects.mjs';
import { reconcileClusterDeletion } from './clusters.mjs';
import { reconcileDeployment } from './deployments.mjs';
import { reconcileMachine, reconcileMachinePool } from './machines.mjs';
import { reconcileSet } from './sets.mjs';

function whenActive(reconcile) {
  return (site, object) => {
    const { store } = site;
    const cluster = clusterOf(store, object);
    if (store.isOrphan(object) && !isLeaving(object)) return store.delete(object);
    if (!cluster) return undefined;
    if (!isPaused(object, cluster)) return reconcile(site, object);
    return holds(object, 'Paused') ? undefined : store.setStatus(object, withConditions(object, { Paused: [true] }));
  };
}

/**
 * The stand-in for Cluster API's own manager: a kind, and what to do for each of its objects. A finalizer is added before
 * a pause is looked for, so even a pool that was created paused outlives its deletion.
 */
export const CORE_CONTROLLERS = [
  ['Cluster', withFinalizer(reconcileClusterDeletion)],
  ['Machine', withFinalizer(whenActive(reconcileMachine))],
  ['MachineSet', whenActive(reconcileSet)],
  ['MachineDeployment', withFinalizer(whenActive(reconcileDeployment))],
  ['MachinePool', whenActive(reconcileMachinePool)],
];
