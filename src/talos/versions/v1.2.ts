import type { TalosVersion } from '../version.js';

export const V1_2: TalosVersion = {
  minor: 2,

  generatedConfig: () => ({
    set: {
      'machine.kubelet.defaultRuntimeSeccompProfileEnabled': true,
      'machine.registries after install': {
        mirrors: { 'k8s.gcr.io': { endpoints: ['https://registry.k8s.io', 'https://k8s.gcr.io'] } },
      },
      'machine.features.stableHostname': true,
      'cluster.discovery.registries.kubernetes.disabled': true,
    },
  }),
};
