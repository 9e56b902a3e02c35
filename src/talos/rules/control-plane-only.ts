import { titleOf } from '../schema/documents.js';
import { kindsWhere } from '../schema/kinds.js';
import { at, documentsOf, isPresent, isSet } from '../validation/lookup.js';
import { TALOS_VALIDATION, type Rule } from '../validation/rule.js';

const CONTROL_PLANE_KINDS = kindsWhere(({ isControlPlaneOnly }) => isControlPlaneOnly);

export const controlPlaneOnly: Rule = {
  id: 'control-plane-only',
  code: 'invalid-machine-config',
  meaning:
    'A worker has what only a control plane may: `cluster.etcd`, the key of an authority, Talos API access, or a control plane document.',
  fix: 'keep it out of the patches that workers get.',
  source: TALOS_VALIDATION,
  only: 'worker',
  find: ({ config, legacy }) => [
    isPresent(at(legacy, 'cluster.etcd')) && {
      says: 'has cluster.etcd on a worker',
      patch: { cluster: { etcd: { $patch: 'delete' } } },
    },
    ...['machine.ca.key', 'cluster.ca.key', 'machine.features.kubernetesTalosAPIAccess.enabled'].map(
      (path) => isSet(at(legacy, path)) && `has ${path} on a worker`,
    ),
    ...documentsOf(config, ...CONTROL_PLANE_KINDS).map((document) => `has ${titleOf(document)} on a worker`),
  ],
  examples: {
    fails: [
      'cluster: {etcd: {advertisedSubnets: [10.0.0.0/8]}}',
      { talosVersion: 'v1.14', patches: ['{apiVersion: v1alpha1, kind: KubeCoreDNSConfig, enabled: false}'] },
    ],
    passes: [{ role: 'controlplane', patches: ['cluster: {etcd: {advertisedSubnets: [10.0.0.0/8]}}'] }],
  },
};
