import { holds, isPaused, withConditions } from '../objects.mjs';
import { reconcileDeployment, withFinalizer } from './deployments.mjs';
import { reconcileMachine, reconcileMachinePool } from './machines.mjs';
import { reconcileSet } from './sets.mjs';

function whenActive(reconcile) {
  return (site, object) => {
    const { store, namespace } = site;
    const cluster = store.get('Cluster', namespace, object.spec?.clusterName);
    if (store.isOrphan(object)) return store.delete(object);
    if (!cluster) return undefined;
    if (!isPaused(object, cluster)) return reconcile(site, object);
    return holds(object, 'Paused') ? undefined : store.setStatus(object, withConditions(object, { Paused: [true] }));
  };
}

/** The stand-in for Cluster API's own manager: a kind, and what to do for each of its objects. */
export const CORE_CONTROLLERS = [
  ['Machine', whenActive(reconcileMachine)],
  ['MachineSet', whenActive(reconcileSet)],
  ['MachineDeployment', withFinalizer(whenActive(reconcileDeployment))],
  ['MachinePool', whenActive(reconcileMachinePool)],
];
