import { isLeaving, isV1beta1, removeFinalizer, withConditions } from '../objects.mjs';
import { nodeNameOf } from '../providers/hosts.mjs';
import { drain } from './drain.mjs';

function partsOf(store, namespace, { bootstrap, infrastructureRef }) {
  return [bootstrap?.configRef, infrastructureRef].map((ref) => ref && store.get(ref.kind, namespace, ref.name));
}

async function remove(site, machine) {
  const { store } = site;
  const stuck = await drain(site, machine);
  if (!stuck) return removeFinalizer(store, machine);
  return store.setStatus(machine, {
    observedGeneration: machine.metadata.generation,
    phase: 'Deleting',
    deletion: { nodeDrainStartTime: stuck.startedAt },
    ...withConditions(machine, {
      Deleting: [true, stuck.message, 'DrainingNode'],
      Ready: [false, '* Deleting: Machine deletion in progress, stage: DrainingNode'],
      Available: [false, '', 'NotReady'],
    }),
  });
}

export async function reconcileMachine(site, machine) {
  if (isLeaving(machine)) return remove(site, machine);
  const { store } = site;
  const { kind } = machine.spec.infrastructureRef;
  const [, infrastructure] = partsOf(store, machine.metadata.namespace, machine.spec);
  const providerID = infrastructure?.spec.providerID;
  const node = providerID && store.get('Node', undefined, nodeNameOf(providerID));
  const isReady = node?.status.conditions.some(({ type, status }) => type === 'Ready' && status === 'True');
  const awaited = providerID
    ? `a Node with spec.providerID ${providerID} to exist`
    : `${kind} to report spec.providerID`;
  return store.setStatus(machine, {
    observedGeneration: machine.metadata.generation,
    phase: node ? 'Running' : providerID ? 'Provisioned' : 'Provisioning',
    ...(node && { nodeRef: { name: node.metadata.name } }),
    ...withConditions(machine, {
      Available: isReady ? [true] : [false, '', 'NotReady'],
      Ready: node ? [isReady] : providerID ? [undefined, '', 'ReadyUnknown'] : [false],
      InfrastructureReady: providerID
        ? [true, '', 'Ready']
        : [false, `${kind} status.initialization.provisioned is false`, 'NotReady'],
      NodeHealthy: node
        ? [isReady, '', isReady ? 'NodeHealthy' : 'NodeNotHealthy']
        : [undefined, `Waiting for ${awaited}`, 'InspectionFailed'],
      Paused: [false],
      Deleting: [false],
    }),
  });
}

/** Deletes the config and the infrastructure of a Machine or a MachinePool that has gone. */
export function releaseParts(store, { metadata, spec }) {
  const parts = partsOf(store, metadata.namespace, spec.template?.spec ?? spec);
  return Promise.all(parts.map((part) => part && store.delete(part)));
}

/** Cluster API only mirrors what the pool's provider reports. */
export async function reconcileMachinePool({ store }, pool) {
  const [, infrastructure] = partsOf(store, pool.metadata.namespace, pool.spec.template.spec);
  const replicas = infrastructure?.status?.replicas ?? 0;
  await store.setStatus(pool, {
    observedGeneration: pool.metadata.generation,
    phase: replicas === pool.spec.replicas ? 'Running' : 'Scaling',
    replicas,
    readyReplicas: replicas,
    availableReplicas: replicas,
    ...(!isV1beta1(pool) && { upToDateReplicas: replicas }),
    ...withConditions(pool, { Paused: [false] }),
  });
}
