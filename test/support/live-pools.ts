import { GROUP, HASH, objectsOf, rendered, template } from './streams.js';

export const CORE = 'cluster.x-k8s.io';
export const INFRA = `infrastructure.${CORE}`;
export const NEW = `w-${HASH}`;
export const LONG_AGO = '2020-01-01T00:00:00Z';

export const one = (yaml) => objectsOf(yaml)[0];
export const withMetadata = (object, more) => ({ ...object, metadata: { ...object.metadata, ...more } });
export const annotated = (object, more) =>
  withMetadata(object, { annotations: { ...object.metadata.annotations, ...more } });
export const byHelm = (object) => annotated(object, { 'meta.helm.sh/release-name': 'r' });
export const hashed = (options) => rendered(template(options)).objects[0];
export const edited = (object) => ({ ...object, spec: one(template({ version: 'v1.9' })).spec });
export const condition = (type, status, more) => ({
  type,
  status,
  reason: type,
  message: '',
  lastTransitionTime: LONG_AGO,
  ...more,
});
export const owned = (kind, name) => ({ ownerReferences: [{ apiVersion: `${CORE}/v1beta1`, kind, name, uid: name }] });

export const COMMON = [
  byHelm(hashed()),
  one(template({ name: 'old' })),
  { apiVersion: `${INFRA}/v1alpha3`, kind: 'MetalMachineTemplate', metadata: { name: 'metal' }, spec: {} },
];

/** Objects as Cluster API's controllers would leave them. A set's `counts` are [asked for, existing, available]. */
export function builders(layout) {
  const isOld = layout === 'v1beta1';
  const ref = (group, kind, name) => ({
    ...(isOld ? { apiVersion: `${group}/v1alpha3` } : { apiGroup: group }),
    kind,
    name,
  });
  const conditions = (...list) => (isOld ? { v1beta2: { conditions: list } } : { conditions: list });
  const object = (kind, metadata, spec, status) => ({ apiVersion: `${CORE}/${layout}`, kind, metadata, spec, status });
  const specOf = (uses, replicas) => ({
    clusterName: 'c',
    replicas,
    selector: { matchLabels: { pool: 'p' } },
    template: {
      spec: {
        clusterName: 'c',
        bootstrap: { configRef: ref(GROUP, 'TalosConfigTemplate', uses) },
        infrastructureRef: ref(INFRA, 'MetalMachineTemplate', 'metal'),
      },
    },
  });
  const set = (name, owner, uses, [asked, replicas, availableReplicas]) =>
    object('MachineSet', { name, ...(owner && owned('MachineDeployment', owner)) }, specOf(uses, asked), {
      replicas,
      availableReplicas,
    });
  const pool = (name, { uses = NEW, replicas = 3, fresh, old, strategy, spec, status } = {}) => {
    const strategies = strategy && (isOld ? { strategy } : { rollout: { strategy } });
    return [
      object('MachineDeployment', { name }, { ...specOf(uses, replicas), ...strategies, ...spec }, status),
      ...(fresh ? [set(`${name}-new`, name, uses, fresh)] : []),
      ...(old ? [set(`${name}-old`, name, 'old', old)] : []),
    ];
  };
  const machine = (name, owner, status, metadata) =>
    object('Machine', { name, ...owned('MachineSet', owner), ...metadata }, specOf(NEW).template.spec, status);
  return { pool, set, machine, conditions };
}

export const DONE = { fresh: [3, 3, 3] };
export const MID_ROLL = { fresh: [1, 1, 0], old: [3, 3, 3] };
