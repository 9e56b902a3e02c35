import { byAge, cloneOf, CORE, createMachine, holds, isLeaving, withConditions } from '../objects.mjs';
import { failedPreflightChecks } from './preflight.mjs';
import { strategyOf } from './rolling.mjs';

/** The kinds of the templates that a MachineDeployment or a MachineSet names, and that do not exist. */
export function missingTemplates(store, { metadata, spec }) {
  const { bootstrap, infrastructureRef } = spec.template.spec;
  const references = [bootstrap?.configRef, infrastructureRef].filter(Boolean);
  return references.filter((ref) => !cloneOf(store, metadata.namespace, ref)).map(({ kind }) => kind);
}

/** Only a MachineSet tells of a failed preflight check. Its MachineDeployment shows no sign of one. */
export function scalingUp({ kind, spec: { replicas: wanted = 1 } }, present, missing, failedChecks = []) {
  const lack = missing.length > 0 && `${missing.join(' and ')} ${missing.length > 1 ? 'do' : 'does'} not exist`;
  if (present >= wanted) return [false, lack ? `Scaling up would be blocked because ${lack}` : ''];
  const causes = [...failedChecks, lack].filter(Boolean);
  const because = kind === 'MachineSet' ? [':', ...causes].join('\n* ') : ` ${lack}`;
  return [true, `Scaling up from ${present} to ${wanted} replicas${causes[0] ? ` is blocked because${because}` : ''}`];
}

/** Under OnDelete only the set of the pool's present revision creates machines. */
function mayCreate(store, { metadata }) {
  const deployment = store.get('MachineDeployment', metadata.namespace, metadata.labels?.[`${CORE}/deployment-name`]);
  const revisionOf = ({ annotations }) => annotations?.['machinedeployment.clusters.x-k8s.io/revision'];
  if (!deployment || strategyOf(deployment)?.type !== 'OnDelete') return true;
  return revisionOf(deployment.metadata) === revisionOf(metadata);
}

function addMachine(store, set) {
  const { namespace, name, labels } = set.metadata;
  const { metadata, spec } = set.spec.template;
  return createMachine(store, set, {
    labels: { ...labels, ...metadata?.labels, [`${CORE}/set-name`]: name },
    spec,
    config: spec.bootstrap?.configRef && cloneOf(store, namespace, spec.bootstrap.configRef),
    infrastructure: cloneOf(store, namespace, spec.infrastructureRef),
  });
}

export async function reconcileSet({ store }, set) {
  const wanted = set.spec.replicas ?? 1;
  const missing = missingTemplates(store, set);
  const before = store.ownedBy(set, 'Machine');
  const failedChecks = failedPreflightChecks(store, set);
  if (before.length < wanted && missing.length + failedChecks.length === 0 && mayCreate(store, set))
    await Promise.all(Array.from({ length: wanted - before.length }, () => addMachine(store, set)));
  const rank = (machine) => (isLeaving(machine) ? 0 : holds(machine, 'Available') ? 2 : 1);
  const surplus = before.sort((left, right) => rank(left) - rank(right) || byAge(left, right));
  await Promise.all(surplus.slice(0, Math.max(0, before.length - wanted)).map((machine) => store.delete(machine)));

  const machines = store.ownedBy(set, 'Machine');
  const available = machines.filter((machine) => holds(machine, 'Available')).length;
  await store.setStatus(set, {
    observedGeneration: set.metadata.generation,
    replicas: machines.length,
    readyReplicas: available,
    availableReplicas: available,
    ...withConditions(set, { Paused: [false], ScalingUp: scalingUp(set, machines.length, missing, failedChecks) }),
  });
}
