// The specs of the providers' kinds. Checked against the CRDs of Cluster API v1.14.0, of Sidero's bootstrap provider
// v0.6.12 and of its control plane provider v0.5.12.
import { MACHINE_SETTINGS_1, MACHINE_SETTINGS_2, METADATA, NAMING, OBJECT_REFERENCE, REFERENCE } from './core.js';
import { fields } from './shape.js';

const STRATEGY = fields('type', { rollingUpdate: fields('maxSurge') });
const MACHINE_TEMPLATE_1 = { metadata: METADATA, infrastructureRef: OBJECT_REFERENCE, ...MACHINE_SETTINGS_1 };
const MACHINE_TEMPLATE_2 = { metadata: METADATA, spec: { infrastructureRef: REFERENCE, ...MACHINE_SETTINGS_2 } };
const REMEDIATION = fields('maxRetry minHealthyPeriodSeconds retryPeriodSeconds');

// `imageFactory`, a template's `metadata` and `machineNamingStrategy` are those of the sidero-community forks.
const TALOS_CONFIG = fields('generateType talosVersion data strategicPatches imageFactory', {
  configPatches: fields('op path value'),
  hostname: fields('source'),
});
const TALOS_TEMPLATE = { template: { metadata: METADATA, spec: TALOS_CONFIG } };
const TALOS_CONTROL_PLANE = fields('replicas version', {
  infrastructureTemplate: OBJECT_REFERENCE,
  controlPlaneConfig: { controlplane: TALOS_CONFIG, init: TALOS_CONFIG },
  rolloutStrategy: STRATEGY,
  machineNamingStrategy: NAMING,
});

export const BOOTSTRAP_SPECS = {
  TalosConfig: { v1alpha3: TALOS_CONFIG, v1beta1: TALOS_CONFIG },
  TalosConfigTemplate: { v1alpha3: TALOS_TEMPLATE, v1beta1: TALOS_TEMPLATE },
};

export const CONTROL_PLANE_SPECS = {
  TalosControlPlane: {
    v1alpha3: TALOS_CONTROL_PLANE,
    // Forks differ in what they call v1beta1, so this has the fields of each.
    v1beta1: {
      ...TALOS_CONTROL_PLANE,
      machineTemplate: { ...MACHINE_TEMPLATE_1, ...MACHINE_TEMPLATE_2 },
      remediation: REMEDIATION,
    },
  },
  KubeadmControlPlane: {
    v1beta1: fields('replicas version kubeadmConfigSpec rolloutAfter', {
      machineTemplate: MACHINE_TEMPLATE_1,
      machineNamingStrategy: NAMING,
      remediationStrategy: fields('maxRetry minHealthyPeriod retryPeriod'),
      rolloutBefore: fields('certificatesExpiryDays'),
      rolloutStrategy: STRATEGY,
    }),
    v1beta2: fields('replicas version kubeadmConfigSpec', {
      machineTemplate: MACHINE_TEMPLATE_2,
      machineNaming: NAMING,
      remediation: REMEDIATION,
      rollout: fields('after', { before: fields('certificatesExpiryDays'), strategy: STRATEGY }),
    }),
  },
};
