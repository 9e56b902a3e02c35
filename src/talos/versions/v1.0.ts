import { GENERATED } from '../../lib/placeholder.js';
import type { TalosVersion } from '../version.js';

const KEY_PAIR = { crt: GENERATED, key: GENERATED };

/** Its fields are in schema/legacy-shape.ts. It also stands for Talos 0.x. */
export const V1_0: TalosVersion = {
  minor: 0,

  generatedConfig(type) {
    const isWorker = type === 'worker';
    const ca = isWorker ? { crt: GENERATED, key: '' } : KEY_PAIR;
    const controlPlaneFields = {
      aescbcEncryptionSecret: GENERATED,
      aggregatorCA: KEY_PAIR,
      serviceAccount: { key: GENERATED },
      apiServer: { image: GENERATED, certSANs: [GENERATED], disablePodSecurityPolicy: true },
      controllerManager: { image: GENERATED },
      proxy: { image: GENERATED },
      scheduler: { image: GENERATED },
      etcd: { ca: KEY_PAIR },
    };
    return {
      set: {
        version: 'v1alpha1',
        debug: false,
        persist: true,
        machine: {
          type,
          token: GENERATED,
          ca,
          certSANs: [],
          kubelet: { image: GENERATED },
          network: {},
          install: { wipe: false },
          features: { rbac: true },
        },
        cluster: {
          id: GENERATED,
          secret: GENERATED,
          controlPlane: { endpoint: GENERATED },
          ...(!isWorker && { clusterName: GENERATED }),
          network: { dnsDomain: GENERATED, podSubnets: [GENERATED], serviceSubnets: [GENERATED] },
          token: GENERATED,
          ca,
          ...(!isWorker && controlPlaneFields),
          discovery: { enabled: true, registries: { kubernetes: {}, service: {} } },
        },
      },
    };
  },
};
