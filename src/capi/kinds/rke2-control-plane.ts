// Checked against rancher/cluster-api-provider-rke2 v0.25.0: pkg/rke2/machine_filters.go, and the defaults in
// controlplane/api/v1beta2/rke2controlplane_webhook.go.
import { CONTROL_PLANE_GROUP } from '../../lib/kube/groups.js';
import { HARMLESS_IN_CONTROL_PLANE, INFRASTRUCTURE_REFS } from '../control-plane-spec.js';
import type { PoolKind } from '../kind.js';
import { strategyOf } from '../rollout.js';
import { sizeOf } from '../settings.js';

export const rke2ControlPlane: PoolKind = {
  kind: 'RKE2ControlPlane',
  group: CONTROL_PLANE_GROUP,
  plural: 'rke2controlplanes',
  category: 'control-plane',
  versionPath: ['spec', 'version'],
  read: ({ value }) => [
    { type: 'control-plane', spec: value.spec, ...sizeOf(value), strategy: strategyOf(value, 'rolloutStrategy') },
  ],
  templates: INFRASTRUCTURE_REFS,
  fields: {
    replace: [
      'version',
      'serverConfig',
      // The fields of an RKE2Config, which stand inline.
      'agentConfig',
      'files',
      'preRKE2Commands',
      'postRKE2Commands',
      'privateRegistriesConfig',
      'gzipUserData',
    ],
    unapplied: ['manifestsConfigMapReference', 'registrationMethod', 'registrationAddress'],
    harmless: [...HARMLESS_IN_CONTROL_PLANE, 'rolloutStrategy', 'remediationStrategy'],
    defaults: { 'agentConfig.format': 'cloud-config' },
  },
  machines: 'machines',
};
