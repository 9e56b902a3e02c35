import { GENERATED } from '../../lib/placeholder.js';
import type { TalosVersion } from '../version.js';

export const AUDIT_POLICY = { apiVersion: 'audit.k8s.io/v1', kind: 'Policy', rules: [{ level: 'Metadata' }] };

export const V1_3: TalosVersion = {
  minor: 3,
  providerReleases: ['0.5 and older'],

  generatedConfig: (type) => ({
    set: {
      'machine.kubelet.disableManifestsDirectory': true,
      'machine.features.apidCheckExtKeyUsage': true,
      ...(type !== 'worker' && {
        'cluster.secretboxEncryptionSecret after ca': GENERATED,
        'cluster.apiServer.auditPolicy': AUDIT_POLICY,
      }),
    },
    remove: ['machine.registries', 'cluster.aescbcEncryptionSecret'],
  }),
};
