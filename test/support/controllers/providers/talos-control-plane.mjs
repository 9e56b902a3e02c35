// The stand-in for Sidero's control plane provider. test/cluster/controllers/control-plane.test.ts runs against both.
import { isDeepStrictEqual } from 'node:util';
import {
  byAge,
  CLONED_FROM,
  cloneOf,
  compareVersions,
  controlPlaneOf,
  CORE,
  createMachine,
  holds,
  isLeaving,
  isPaused,
  removeFinalizer,
  withFinalizer,
} from '../objects.mjs';

const IS_FINE = { status: 'True' };
const isWrong = (reason, message, severity = 'Warning') => ({ status: 'False', severity, reason, message });

function isUpToDate(store, { spec }, machine) {
  const partOf = ({ kind, name }) => store.get(kind, machine.metadata.namespace, name);
  const [config, host] = [machine.spec.bootstrap.configRef, machine.spec.infrastructureRef].map(partOf);
  return (
    machine.spec.version === spec.version &&
    (!host || host.metadata.annotations[CLONED_FROM] === spec.infrastructureTemplate.name) &&
    (!config || isDeepStrictEqual(config.spec, spec.controlPlaneConfig?.controlplane ?? {}))
  );
}

function addMachine(store, controlPlane, clusterName) {
  const { metadata, spec } = controlPlane;
  const infrastructure = cloneOf(store, metadata.namespace, spec.infrastructureTemplate);
  return (
    infrastructure &&
    createMachine(store, controlPlane, {
      labels: { [`${CORE}/cluster-name`]: clusterName, [`${CORE}/control-plane`]: '' },
      spec: { clusterName, version: spec.version },
      config: { kind: 'TalosConfig', spec: spec.controlPlaneConfig?.controlplane },
      infrastructure,
    })
  );
}

/** Adds or removes at most one machine, and gives the condition `Resized`. */
async function resize(store, controlPlane, cluster, machines, outdated) {
  const { replicas, rolloutStrategy } = controlPlane.spec;
  const scaling = (way) => `Scaling ${way} control plane to ${replicas} replicas (actual ${machines.length})`;
  // A percentage counts as 0.
  const surge = outdated.length > 0 ? Number(rolloutStrategy?.rollingUpdate?.maxSurge ?? 1) || 0 : 0;
  if (machines.length < replicas + surge) {
    await addMachine(store, controlPlane, cluster.metadata.name);
    return isWrong('ScalingUp', scaling('up'));
  }
  if (outdated.length === 0 && machines.length === replicas) return IS_FINE;
  if (machines.length === 1) return isWrong('ScalingDown', 'Cannot scale down control plane nodes to 0', 'Error');
  // Not even the machine that never joined is removed, so going back does not end a roll that it has stopped.
  if (machines.every((machine) => machine.status?.nodeRef && !isLeaving(machine)))
    await store.delete(outdated[0] ?? machines[0]);
  return isWrong('ScalingDown', scaling('down'));
}

/** The provider's conditions are a plain list under every layout. One that is undefined stays as it is. */
function conditionsOf({ status }, wanted) {
  const old = Object.fromEntries((status?.conditions ?? []).map((condition) => [condition.type, condition]));
  const set = Object.entries(wanted)
    .filter(([, condition]) => condition)
    .map(([type, condition]) => {
      const isSame = isDeepStrictEqual({ ...old[type], ...condition }, old[type]);
      return [type, isSame ? old[type] : { type, ...condition, lastTransitionTime: new Date().toISOString() }];
    });
  return Object.values({ ...old, ...Object.fromEntries(set) });
}

async function reconcile({ store, namespace }, controlPlane) {
  const { metadata, spec, status } = controlPlane;
  const cluster = store
    .list('Cluster', namespace)
    .find((each) => controlPlaneOf(store, each)?.metadata.uid === metadata.uid);
  const machines = store.ownedBy(controlPlane, 'Machine').sort(byAge);
  if (isPaused(controlPlane, cluster ?? {})) return;
  if (isLeaving(controlPlane)) {
    await Promise.all(machines.map((machine) => store.delete(machine)));
    if (machines.length === 0) await removeFinalizer(store, controlPlane);
    return;
  }
  if (!cluster) return;

  const rolls = spec.rolloutStrategy?.type !== 'OnDelete';
  const outdated = machines.filter((each) => rolls && !isLeaving(each) && !isUpToDate(store, controlPlane, each));
  const resized = await resize(store, controlPlane, cluster, machines, outdated);
  const ready = machines.filter((machine) => holds(machine, 'NodeHealthy')).length;
  const rolling = `Rolling ${outdated.length} replicas with outdated spec (${machines.length - outdated.length} replicas up to date)`;
  const hasRolled = status?.conditions?.some(({ type }) => type === 'MachinesSpecUpToDate');
  const isBooting = ready < machines.length && isWrong('WaitingForTalosBoot', '', 'Info');
  await store.setStatus(controlPlane, {
    observedGeneration: metadata.generation,
    replicas: machines.length,
    readyReplicas: ready,
    unavailableReplicas: machines.length - ready,
    ready: ready > 0,
    // The real manager looks at no Node, not even the first machine's, until this is so.
    initialized: machines.length > 0,
    version: machines.map((machine) => machine.spec.version).sort(compareVersions)[0] ?? status?.version ?? null,
    conditions: conditionsOf(controlPlane, {
      Ready: (resized === IS_FINE && isBooting) || resized,
      Resized: resized,
      MachinesSpecUpToDate: outdated.length > 0 ? isWrong('RollingUpdateInProgress', rolling) : hasRolled && IS_FINE,
    }),
  });
}

export const reconcileControlPlane = withFinalizer(reconcile);
