import type { Json, JsonObject } from '../base/json.js';
import { placeholder } from '../base/placeholder.js';
import type { Config, Minor } from './config.js';

type MachineType = 'worker' | 'controlplane' | 'init';

const GENERATED = placeholder('generated');
const KEY_PAIR = { crt: GENERATED, key: GENERATED };

const only = (condition: boolean, fields: JsonObject): JsonObject => (condition ? fields : {});

const authority = (type: MachineType): Json => (type === 'worker' ? { crt: GENERATED, key: '' } : KEY_PAIR);

function machine(type: MachineType, contract: Minor): JsonObject {
  return {
    type,
    token: GENERATED,
    ca: authority(type),
    certSANs: [],
    kubelet: {
      image: GENERATED,
      ...only(contract >= 2, { defaultRuntimeSeccompProfileEnabled: true }),
      ...only(contract >= 3, { disableManifestsDirectory: true }),
    },
    ...only(contract < 13, { network: {} }),
    install: { wipe: false, ...only(contract >= 12, { grubUseUKICmdline: true }) },
    ...only(contract === 2, {
      registries: { mirrors: { 'k8s.gcr.io': { endpoints: ['https://registry.k8s.io', 'https://k8s.gcr.io'] } } },
    }),
    features: {
      ...only(contract < 12, { rbac: true }),
      ...only(contract >= 2 && contract < 12, { stableHostname: true }),
      ...only(contract >= 3 && contract < 12, { apidCheckExtKeyUsage: true }),
      ...only(contract >= 5, { diskQuotaSupport: true }),
      ...only(contract >= 6, { kubePrism: { enabled: true, port: 7445 } }),
      ...only(contract >= 7, { hostDNS: { enabled: true, ...only(contract >= 8, { forwardKubeDNSToHost: true }) } }),
    },
    ...only(type !== 'worker' && contract >= 8, {
      nodeLabels: { 'node.kubernetes.io/exclude-from-external-load-balancers': '' },
    }),
  };
}

const POD_SECURITY = {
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

function controlPlane(contract: Minor): JsonObject {
  return {
    [contract >= 3 ? 'secretboxEncryptionSecret' : 'aescbcEncryptionSecret']: GENERATED,
    aggregatorCA: KEY_PAIR,
    serviceAccount: { key: GENERATED },
    apiServer: {
      image: GENERATED,
      ...only(contract < 12, { certSANs: [GENERATED], disablePodSecurityPolicy: true }),
      ...only(contract >= 1, { admissionControl: [POD_SECURITY] }),
      ...only(contract >= 3, {
        auditPolicy: { apiVersion: 'audit.k8s.io/v1', kind: 'Policy', rules: [{ level: 'Metadata' }] },
      }),
    },
    controllerManager: { image: GENERATED },
    proxy: { image: GENERATED },
    scheduler: { image: GENERATED },
    etcd: { ca: KEY_PAIR },
  };
}

function cluster(type: MachineType, contract: Minor): JsonObject {
  return {
    id: GENERATED,
    secret: GENERATED,
    controlPlane: { endpoint: GENERATED },
    ...only(type !== 'worker' || contract >= 8, { clusterName: GENERATED }),
    network: { dnsDomain: GENERATED, podSubnets: [GENERATED], serviceSubnets: [GENERATED] },
    token: GENERATED,
    ca: authority(type),
    ...only(type !== 'worker', controlPlane(contract)),
    discovery: { enabled: true, registries: { kubernetes: only(contract >= 2, { disabled: true }), service: {} } },
  };
}

/** What the bootstrap provider generates. A contract newer than we know gets the newest base that we do. */
export function generatedConfig(type: MachineType, contract: Minor): Config {
  const legacy = {
    version: 'v1alpha1',
    debug: false,
    persist: true,
    machine: machine(type, contract),
    cluster: cluster(type, contract),
  };
  return contract >= 12 ? [legacy, { apiVersion: 'v1alpha1', kind: 'HostnameConfig', auto: 'stable' }] : [legacy];
}
