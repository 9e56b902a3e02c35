import { randomBytes } from 'node:crypto';

export const CORE = 'cluster.x-k8s.io';
export const CLONED_FROM = `${CORE}/cloned-from-name`;

export const isV1beta1 = ({ apiVersion }) => apiVersion.endsWith('/v1beta1');
export const isLeaving = ({ metadata }) => metadata.deletionTimestamp !== undefined;
export const createdAt = ({ metadata }) => Date.parse(metadata.creationTimestamp);
export const byAge = (left, right) => createdAt(left) - createdAt(right);
export const sum = (items, count) => items.reduce((total, item) => total + (count(item) ?? 0), 0);
export const nameAfter = ({ metadata }) => `${metadata.name}-${randomBytes(4).toString('hex').slice(0, 5)}`;

/** The name of the pool that a Machine, or one of its clones, belongs to. */
export function poolOf({ metadata: { labels = {}, name } }) {
  return (
    ['deployment-name', 'control-plane-name', 'set-name'].map((key) => labels[`${CORE}/${key}`]).find(Boolean) ?? name
  );
}

export function ownerReference({ apiVersion, kind, metadata: { name, uid } }) {
  return { apiVersion, kind, name, uid, controller: true };
}

/** Whether controllers leave the object alone altogether. A MachineDeployment's own `spec.paused` is milder. */
export function isPaused(object, cluster) {
  return cluster.spec?.paused === true || object.metadata.annotations?.[`${CORE}/paused`] !== undefined;
}

const conditionsOf = (object) => (isV1beta1(object) ? object.status?.v1beta2 : object.status)?.conditions ?? [];

export const holds = (object, type) =>
  conditionsOf(object).some((each) => each.type === type && each.status === 'True');

/** A status's conditions with these set, as `{type: [isTrue, message]}`, at the place that the object's layout has. */
export function withConditions(object, wanted) {
  const old = Object.fromEntries(conditionsOf(object).map((condition) => [condition.type, condition]));
  const set = Object.entries(wanted).map(([type, [isTrue, message = '']]) => {
    const status = isTrue ? 'True' : 'False';
    const lastTransitionTime = old[type]?.status === status ? old[type].lastTransitionTime : new Date().toISOString();
    const { generation: observedGeneration } = object.metadata;
    return [
      type,
      { type, status, reason: isTrue ? type : `Not${type}`, message, lastTransitionTime, observedGeneration },
    ];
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
    metadata: { ...metadata, ownerReferences: [ownerReference(owner)] },
    spec: { ...spec, bootstrap: configRef ? { configRef } : spec.bootstrap, infrastructureRef },
  });
}

/** What `createMachine` needs to clone the template that a reference names; undefined if there is none. */
export function cloneOf(store, namespace, { kind, name }) {
  const template = store.get(kind, namespace, name);
  return template && { kind: kind.replace(/Template$/, ''), spec: template.spec?.template?.spec, from: name };
}
