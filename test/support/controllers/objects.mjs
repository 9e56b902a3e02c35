import { randomBytes } from 'node:crypto';

export const CORE = 'cluster.x-k8s.io';
export const CLONED_FROM = `${CORE}/cloned-from-name`;

export const isV1beta1 = ({ apiVersion }) => apiVersion.endsWith('/v1beta1');
export const isLeaving = ({ metadata }) => metadata.deletionTimestamp !== undefined;
export const createdAt = ({ metadata }) => Date.parse(metadata.creationTimestamp);
export const byAge = (left, right) => createdAt(left) - createdAt(right);
export const sum = (items, count) => items.reduce((total, item) => total + (count(item) ?? 0), 0);
export const nameAfter = ({ metadata }) => `${metadata.name}-${randomBytes(4).toString('hex').slice(0, 5)}`;

/** `[1, 34, 2]` for `v1.34.2`. */
export const numbersOf = (version) => version.match(/\d+/g).slice(0, 3).map(Number);
export const compareVersions = (left, right) =>
  numbersOf(left)
    .map((number, index) => number - numbersOf(right)[index])
    .find(Boolean) ?? 0;

/** The name of the pool that a Machine belongs to. Sidero's control plane provider puts it in no label. */
export function poolOf({ metadata: { labels = {}, ownerReferences = [], name } }) {
  return labels[`${CORE}/deployment-name`] ?? ownerReferences.find(({ controller }) => controller)?.name ?? name;
}

export const clusterOf = (store, { metadata, spec }) => store.get('Cluster', metadata.namespace, spec?.clusterName);

export function controlPlaneOf(store, { metadata, spec }) {
  return store.get(spec?.controlPlaneRef?.kind, metadata.namespace, spec?.controlPlaneRef?.name);
}

const FINALIZERS = {
  Cluster: `cluster.${CORE}`,
  Machine: `machine.${CORE}`,
  MachineDeployment: `${CORE}/machinedeployment`,
  TalosControlPlane: `talos.controlplane.${CORE}`,
};

/** Makes an object outlive its deletion until `reconcile` calls `removeFinalizer`. */
export const withFinalizer = (reconcile) => (site, object) => {
  const { finalizers = [] } = object.metadata;
  if (finalizers.includes(FINALIZERS[object.kind])) return reconcile(site, object);
  const metadata = { finalizers: [...finalizers, FINALIZERS[object.kind]] };
  return isLeaving(object) ? undefined : site.store.patch(object, { metadata });
};

export const removeFinalizer = (store, object) => store.removeFinalizer(object, FINALIZERS[object.kind]);

export function ownerReference({ apiVersion, kind, metadata: { name, uid } }) {
  return { apiVersion, kind, name, uid, controller: true };
}

/** Whether controllers leave the object alone altogether. A MachineDeployment's own `spec.paused` is milder. */
export function isPaused(object, cluster) {
  return cluster.spec?.paused === true || object.metadata.annotations?.[`${CORE}/paused`] !== undefined;
}

const conditionsOf = (object) => (isV1beta1(object) ? object.status?.v1beta2 : object.status)?.conditions ?? [];

export const conditionOf = (object, type) => conditionsOf(object).find((each) => each.type === type);
export const holds = (object, type) => conditionOf(object, type)?.status === 'True';

/**
 * A status's conditions with these set, at the place that the object's layout has. Each is `type: [isTrue, message, reason]`,
 * where an `isTrue` of undefined stands for Unknown.
 */
export function withConditions(object, wanted) {
  const old = Object.fromEntries(conditionsOf(object).map((condition) => [condition.type, condition]));
  const set = Object.entries(wanted).map(([type, [isTrue, message = '', reason = isTrue ? type : `Not${type}`]]) => {
    const status = isTrue === undefined ? 'Unknown' : isTrue ? 'True' : 'False';
    const lastTransitionTime = old[type]?.status === status ? old[type].lastTransitionTime : new Date().toISOString();
    const { generation: observedGeneration } = object.metadata;
    return [type, { type, status, reason, message, lastTransitionTime, observedGeneration }];
  });
  const conditions = Object.values({ ...old, ...Object.fromEntries(set) });
  return isV1beta1(object) ? { v1beta2: { conditions } } : { conditions };
}

/** Creates a Machine for `owner`, and the objects that it refers to from `{kind, spec, from}` each. */
export async function createMachine(store, owner, { labels, spec, config, infrastructure }) {
  const metadata = { namespace: owner.metadata.namespace, name: nameAfter(owner), labels };
  const clone = async ({ kind, spec: own = {}, from }) => {
    const annotations = from && { [CLONED_FROM]: from };
    const { apiVersion } = await store.create(kind, { metadata: { ...metadata, annotations }, spec: own });
    const where = store.types.Machine.endsWith('/v1beta1') ? { apiVersion } : { apiGroup: apiVersion.split('/')[0] };
    return { ...where, kind, name: metadata.name };
  };
  const [configRef, infrastructureRef] = await Promise.all([config && clone(config), clone(infrastructure)]);
  return store.create('Machine', {
    metadata: { ...metadata, ownerReferences: [ownerReference(owner)], finalizers: [FINALIZERS.Machine] },
    spec: { ...spec, bootstrap: configRef ? { configRef } : spec.bootstrap, infrastructureRef },
  });
}

/** What `createMachine` needs to clone the template that a reference names; undefined if there is none. */
export function cloneOf(store, namespace, { kind, name }) {
  const template = store.get(kind, namespace, name);
  return template && { kind: kind.replace(/Template$/, ''), spec: template.spec?.template?.spec, from: name };
}
