import { isV1beta1, withConditions } from '../objects.mjs';
import { nodeNameOf } from '../providers/hosts.mjs';

function partsOf(store, namespace, { bootstrap, infrastructureRef }) {
  return [bootstrap?.configRef, infrastructureRef].map((ref) => ref && store.get(ref.kind, namespace, ref.name));
}

export async function reconcileMachine({ store }, machine) {
  const [, infrastructure] = partsOf(store, machine.metadata.namespace, machine.spec);
  const providerID = infrastructure?.spec.providerID;
  const node = providerID && store.get('Node', undefined, nodeNameOf(providerID));
  const isUp = [Boolean(node)];
  await store.setStatus(machine, {
    observedGeneration: machine.metadata.generation,
    phase: node ? 'Running' : providerID ? 'Provisioned' : 'Provisioning',
    ...(node && { nodeRef: { name: node.metadata.name } }),
    ...withConditions(machine, { Available: isUp, Ready: isUp, NodeHealthy: isUp, Paused: [false] }),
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
