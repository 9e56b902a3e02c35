import { isDeepStrictEqual } from 'node:util';
import { byAge, CLONED_FROM, cloneOf, CORE, createMachine, holds, isLeaving, isPaused } from '../objects.mjs';

/** The workload cluster is the test server itself, which is where the Nodes are. */
export async function reconcileCluster({ store, namespace, kubeconfigs }, { metadata: { name, uid } }) {
  if (kubeconfigs.has(uid)) return;
  const { server, token, authority } = store.api;
  const value = JSON.stringify({
    clusters: [{ name, cluster: { server, 'certificate-authority-data': authority.toString('base64') } }],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    'current-context': name,
  });
  const metadata = { name: `${name}-kubeconfig`, labels: { [`${CORE}/cluster-name`]: name } };
  await store.api
    .call('POST', `/api/v1/namespaces/${namespace}/secrets`, { metadata, stringData: { value } })
    .catch((error) => error.status === 409 || Promise.reject(error));
  kubeconfigs.add(uid);
}

export const reconcileClusterInfrastructure = ({ store }, object) => store.setStatus(object, { ready: true });

/** A control plane with no machines, for scenarios about workers alone. */
export const reconcileHostedControlPlane = ({ store }, object) =>
  store.setStatus(object, {
    ready: true,
    initialized: true,
    externalManagedControlPlane: true,
    version: object.spec?.version,
  });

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
  const labels = { 'cluster-name': clusterName, 'control-plane': '', 'control-plane-name': metadata.name };
  return (
    infrastructure &&
    createMachine(store, controlPlane, {
      labels: Object.fromEntries(Object.entries(labels).map(([key, value]) => [`${CORE}/${key}`, value])),
      spec: { clusterName, version: spec.version },
      config: { kind: 'TalosConfig', spec: spec.controlPlaneConfig?.controlplane },
      infrastructure,
    })
  );
}

function specCondition({ status }, outdated, all) {
  const type = 'MachinesSpecUpToDate';
  const old = status?.conditions?.find((condition) => condition.type === type);
  const state = outdated === 0 ? 'True' : 'False';
  const lastTransitionTime = old?.status === state ? old.lastTransitionTime : new Date().toISOString();
  const message = `Rolling ${outdated} replicas with outdated spec (${all - outdated} replicas up to date)`;
  return {
    type,
    status: state,
    lastTransitionTime,
    ...(outdated > 0 && { reason: 'RollingUpdateInProgress', message }),
  };
}

/** As Sidero's provider does it: add one machine, and remove one only when all have booted. The last one never goes. */
export async function reconcileControlPlane({ store, namespace }, controlPlane) {
  const { metadata, spec } = controlPlane;
  const cluster = store.list('Cluster', namespace).find((each) => each.spec?.controlPlaneRef?.name === metadata.name);
  if (!cluster || isPaused(controlPlane, cluster)) return;
  const machines = store.ownedBy(controlPlane, 'Machine').sort(byAge);
  const rolls = spec.rolloutStrategy?.type !== 'OnDelete';
  const outdated = machines.filter((each) => rolls && !isLeaving(each) && !isUpToDate(store, controlPlane, each));
  const ready = machines.filter((machine) => holds(machine, 'Available'));
  const surge = outdated.length > 0 ? (spec.rolloutStrategy?.rollingUpdate?.maxSurge ?? 1) : 0;

  if (machines.length < spec.replicas + surge) await addMachine(store, controlPlane, cluster.metadata.name);
  else if (machines.length > Math.max(1, outdated.length > 0 ? 0 : spec.replicas) && !machines.some(isLeaving)) {
    // A machine that never booted is no member of etcd, so a rollback may drop it.
    const next = outdated.find((machine) => !ready.includes(machine)) ?? outdated[0] ?? machines[0];
    if (machines.every((machine) => machine === next || ready.includes(machine))) await store.delete(next);
  }
  await store.setStatus(controlPlane, {
    observedGeneration: metadata.generation,
    replicas: machines.length,
    readyReplicas: ready.length,
    unavailableReplicas: machines.length - ready.length,
    ready: ready.length > 0,
    // The real manager looks at no Node, not even the first machine's, until this is so.
    initialized: machines.length > 0,
    version: machines.map((machine) => machine.spec.version).sort()[0] ?? null,
    conditions: [specCondition(controlPlane, outdated.length, machines.length)],
  });
}
