// Draining a Machine's Node. The API server decides each eviction, so a PodDisruptionBudget acts as in any cluster.
import { pathOf } from '../../servers/api.mjs';
import { clusterOf, controlPlaneOf, isLeaving, isV1beta1 } from '../objects.mjs';

/** In milliseconds. Of v1beta1's durations, only whole seconds such as `30s` are read. */
function timeoutOf(machine) {
  const { nodeDrainTimeout, deletion } = machine.spec;
  const seconds = isV1beta1(machine) ? /^(\d+)s$/.exec(nodeDrainTimeout)?.[1] : deletion?.nodeDrainTimeoutSeconds;
  return seconds * 1000 || Infinity;
}

function isSkipped(store, machine) {
  const cluster = clusterOf(store, machine);
  const isExcluded = machine.metadata.annotations?.['machine.cluster.x-k8s.io/exclude-node-draining'] !== undefined;
  return isExcluded || [cluster, controlPlaneOf(store, cluster)].some((each) => each && isLeaving(each));
}

/** Gives why the server refuses, if it does. */
async function evict({ api }, pod) {
  const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name: pod.metadata.name } };
  try {
    await api.call('POST', `${pathOf(pod)}/eviction`, eviction);
    return undefined;
  } catch (error) {
    if (error.status !== 429) throw error;
    const { message, details } = JSON.parse(error.answer);
    return `${message.replace('Cannot', 'cannot')} ${details.causes.map((cause) => cause.message).join(',')}`;
  }
}

/** Evicts the Node's pods. While some stay, it gives `{startedAt, message}` for the Machine's status. */
export async function drain({ store, namespace, wakeAt }, machine) {
  const node = machine.status?.nodeRef?.name;
  const pods = store.list('Pod', namespace).filter(({ spec }) => node && spec.nodeName === node);
  if (pods.length === 0 || isSkipped(store, machine)) return undefined;
  const startedAt = machine.status.deletion?.nodeDrainStartTime ?? new Date().toISOString().replace(/\.\d+/, '');
  const deadline = Date.parse(startedAt) + timeoutOf(machine);
  if (deadline <= Date.now()) return undefined;
  wakeAt(deadline);

  const podsByRefusal = {};
  for (const pod of pods) {
    const refusal = await evict(store, pod);
    if (refusal) (podsByRefusal[refusal] ??= []).push(`${namespace}/${pod.metadata.name}`);
  }
  const lines = Object.entries(podsByRefusal).map(
    ([refusal, names]) => `* ${names.length > 1 ? 'Pods' : 'Pod'} ${names.sort().join(', ')}: ${refusal}`,
  );
  if (lines.length === 0) return undefined;
  return { startedAt, message: [`Drain not completed yet (started at ${startedAt}):`, ...lines].join('\n') };
}
