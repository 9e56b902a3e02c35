import {
  byAge,
  CORE,
  createdAt,
  isLeaving,
  isV1beta1,
  nameAfter,
  ownerReference,
  removeFinalizer,
  sum,
  withConditions,
} from '../objects.mjs';
import { onDelete, pausedScaling, rollingUpdate, strategyOf } from './rolling.mjs';
import { missingTemplates, scalingUp } from './sets.mjs';

const REVISION = `machinedeployment.clusters.x-k8s.io/revision`;

const revisionOf = ({ metadata }) => Number(metadata.annotations?.[REVISION] ?? 0);

/** A change to any of these needs new machines. */
function machineFields({ spec: { template } }) {
  const { version, failureDomain, bootstrap = {}, infrastructureRef } = template.spec;
  const references = [bootstrap.configRef, infrastructureRef].flatMap((ref) => [ref?.kind, ref?.name]);
  return [version, failureDomain, bootstrap.dataSecretName, ...references].join(' ');
}

function findNewSet(deployment, sets, wakeAt) {
  const after = Date.parse(isV1beta1(deployment) ? deployment.spec.rolloutAfter : deployment.spec.rollout?.after);
  if (after > Date.now()) wakeAt(after);
  return sets
    .filter(
      (set) => machineFields(set) === machineFields(deployment) && !(after <= Date.now() && createdAt(set) < after),
    )
    .sort((left, right) => right.spec.replicas - left.spec.replicas)[0];
}

function createSet(store, deployment) {
  const { metadata, spec } = deployment;
  const labels = { ...spec.template.metadata?.labels, [`${CORE}/deployment-name`]: metadata.name };
  return store.create('MachineSet', {
    // The real controller copies the annotations too, Helm's included.
    metadata: {
      namespace: metadata.namespace,
      name: nameAfter(deployment),
      labels,
      annotations: { ...metadata.annotations, [REVISION]: '0' },
      ownerReferences: [ownerReference(deployment)],
    },
    spec: { clusterName: spec.clusterName, replicas: 0, selector: { matchLabels: labels }, template: spec.template },
  });
}

async function remove(store, deployment, sets) {
  await Promise.all(sets.map((set) => store.delete(set)));
  const isEmpty = ({ metadata }) => metadata.labels?.[`${CORE}/deployment-name`] !== deployment.metadata.name;
  if (sets.length === 0 && store.list('Machine', deployment.metadata.namespace).every(isEmpty))
    await removeFinalizer(store, deployment);
}

function sizeOf(store, set) {
  const present = store.ownedBy(set, 'Machine').length;
  return { set, wanted: set.spec.replicas, present, available: set.status?.availableReplicas ?? 0 };
}

async function resize(store, deployment, newSet, oldSets) {
  const [fresh, old] = [sizeOf(store, newSet), oldSets.map((set) => sizeOf(store, set))];
  if (deployment.spec.paused) pausedScaling(deployment, fresh, old);
  else (strategyOf(deployment)?.type === 'OnDelete' ? onDelete : rollingUpdate)(deployment, fresh, old);
  const changed = [...old, fresh].filter(({ set, wanted }) => wanted !== set.spec.replicas);
  await Promise.all(changed.map(({ set, wanted }) => store.patch(set, { spec: { replicas: wanted } })));
  const isDone = fresh.available === deployment.spec.replicas && old.every((set) => set.wanted + set.present === 0);
  if (isDone && !deployment.spec.paused) await Promise.all(oldSets.map((set) => store.delete(set)));
}

export async function reconcileDeployment({ store, wakeAt }, deployment) {
  const sets = store.ownedBy(deployment, 'MachineSet').sort(byAge);
  if (isLeaving(deployment)) return remove(store, deployment, sets);

  const missing = missingTemplates(store, deployment);
  let newSet = findNewSet(deployment, sets, wakeAt);
  const oldSets = sets.filter((set) => set !== newSet);
  if (!newSet && !deployment.spec.paused && missing.length === 0) newSet = await createSet(store, deployment);
  const revision = Math.max(0, ...oldSets.map(revisionOf)) + 1;
  const annotations = newSet && revisionOf(newSet) < revision ? { [REVISION]: String(revision) } : undefined;
  if (annotations) newSet = await store.patch(newSet, { metadata: { annotations } });
  if (annotations) await store.patch(deployment, { metadata: { annotations } });
  if (newSet) await resize(store, deployment, newSet, oldSets);
  // A paused pool that has no set for its spec scales an old one.
  else if (deployment.spec.paused && sets.length > 0) await resize(store, deployment, sets.at(-1), sets.slice(0, -1));

  const total = (key) => sum(sets, ({ status }) => status?.[key]);
  const upToDate = newSet?.status?.replicas ?? 0;
  await store.setStatus(deployment, {
    // The real controller fails when it cannot create a set, and so does not report the generation as seen.
    ...((newSet || deployment.spec.paused) && { observedGeneration: deployment.metadata.generation }),
    ...Object.fromEntries(['replicas', 'readyReplicas', 'availableReplicas'].map((key) => [key, total(key)])),
    [isV1beta1(deployment) ? 'updatedReplicas' : 'upToDateReplicas']: upToDate,
    ...withConditions(deployment, {
      Paused: [false],
      MachinesReady: [total('readyReplicas') === total('replicas')],
      RollingOut: [upToDate < total('replicas')],
      ScalingUp: scalingUp(deployment, total('replicas'), missing),
    }),
  });
}
