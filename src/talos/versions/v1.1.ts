import type { TalosVersion } from '../version.js';

export const POD_SECURITY = {
  name: 'PodSecurity',
  configuration: {
    apiVersion: 'pod-security.admission.config.k8s.io/v1alpha1',
    defaults: {
      audit: 'restricted',
      'audit-version': 'latest',
      enforce: 'baseline',
      'enforce-version': 'latest',
      warn: 'restricted',
      'warn-version': 'latest',
    },
    exemptions: { namespaces: ['kube-system'], runtimeClasses: [], usernames: [] },
    kind: 'PodSecurityConfiguration',
  },
};

export const V1_1: TalosVersion = {
  minor: 1,

  generatedConfig: (type) =>
    type === 'worker' ? {} : { set: { 'cluster.apiServer.admissionControl': [POD_SECURITY] } },
};
