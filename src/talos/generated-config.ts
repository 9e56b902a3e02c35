import type { Json, JsonObject } from '../lib/json.js';
import { GENERATED } from '../lib/placeholder.js';
import type { Config, Minor } from './config.js';

type MachineType = 'worker' | 'controlplane' | 'init';

const HEADER = { version: 'v1alpha1', debug: false, persist: true };
const NO_LOAD_BALANCERS = { 'node.kubernetes.io/exclude-from-external-load-balancers': '' };
const AUDIT_POLICY = { apiVersion: 'audit.k8s.io/v1', kind: 'Policy', rules: [{ level: 'Metadata' }] };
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
      nodeLabels: NO_LOAD_BALANCERS,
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
        auditPolicy: AUDIT_POLICY,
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

const typed = (kind: string, fields: JsonObject): JsonObject => ({ apiVersion: 'v1alpha1', kind, ...fields });

const AUTO_HOSTNAME = typed('HostnameConfig', { auto: 'stable' });

function controlPlaneDocuments(): Config {
  const conditions = ['/livez', '/readyz', '/healthz'].map((path) => ({ path }));
  const providers = [{ secretbox: { keys: [{ name: 'key2', secret: GENERATED }] } }];
  return [
    typed('KubeAggregatorCAConfig', { issuingCA: { cert: GENERATED, key: GENERATED } }),
    typed('KubeAdmissionControlConfig', POD_SECURITY),
    typed('KubeAuditPolicyConfig', { configuration: AUDIT_POLICY }),
    typed('KubeAuthenticationConfig', { configuration: { anonymous: { conditions, enabled: true }, jwt: [] } }),
    typed('KubeAuthorizerConfig', { name: 'node', type: 'Node' }),
    typed('KubeAuthorizerConfig', { name: 'rbac', type: 'RBAC' }),
    typed('KubeEtcdEncryptionConfig', { config: { resources: [{ providers, resources: ['secrets'] }] } }),
    typed('KubeServiceAccountConfig', { issuer: { privateKey: GENERATED, issuerURL: GENERATED } }),
    typed('KubeAPIServerConfig', { image: GENERATED }),
    typed('KubeControllerManagerConfig', { image: GENERATED }),
    typed('KubeSchedulerConfig', { image: GENERATED, config: {} }),
    typed('KubeProxyConfig', { image: GENERATED, config: {} }),
    typed('KubeFlannelCNIConfig', { backendType: 'vxlan', backendPort: 4789 }),
    typed('KubeCoreDNSConfig', { enabled: true }),
  ];
}

/** From 1.14 the v1alpha1 document keeps little more than the secrets of Talos and etcd. */
function configInDocuments(type: MachineType): Config {
  const isWorker = type === 'worker';
  const role = 'node-role.kubernetes.io/control-plane';
  return [
    {
      ...HEADER,
      machine: { type, token: GENERATED, ca: authority(type), certSANs: [], features: { diskQuotaSupport: true } },
      cluster: { token: GENERATED, ...only(!isWorker, { etcd: { ca: KEY_PAIR } }) },
    },
    typed('DiscoveryServiceConfig', { name: 'default', endpoint: 'https://discovery.talos.dev/' }),
    typed('DiscoveryIdentityConfig', { clusterID: GENERATED, clusterSecret: GENERATED }),
    typed('ResolverConfig', { hostDNS: { enabled: true, forwardKubeDNSToHost: true } }),
    typed('VolumeConfig', { name: 'EPHEMERAL', mount: { secure: true } }),
    typed('FilesystemTrimConfig', { interval: '168h0m0s' }),
    typed('SecurityProfileConfig', { workloadIsolation: true }),
    AUTO_HOSTNAME,
    typed('KubeClusterConfig', { clusterName: GENERATED, endpoint: GENERATED }),
    typed('KubeNodeConfig', {
      nodeIP: {},
      ...only(!isWorker, { labels: { [role]: '', ...NO_LOAD_BALANCERS }, taints: { [role]: 'NoSchedule' } }),
    }),
    typed('KubeletConfig', { image: GENERATED, config: {}, defaultRuntimeSeccompProfileEnabled: true }),
    typed('KubeNetworkConfig', { dnsDomain: GENERATED, podSubnets: [GENERATED], serviceSubnets: [GENERATED] }),
    typed(
      'KubeAPIServerCAConfig',
      isWorker ? { acceptedCAs: [GENERATED] } : { issuingCA: { cert: GENERATED, key: GENERATED } },
    ),
    typed('KubePrismConfig', { port: 7445 }),
    ...(isWorker ? [] : controlPlaneDocuments()),
  ];
}

/** What the bootstrap provider generates. A contract newer than we know gets the newest base that we do. */
export function generatedConfig(type: MachineType, contract: Minor): Config {
  if (contract >= 14) return configInDocuments(type);
  const legacy = { ...HEADER, machine: machine(type, contract), cluster: cluster(type, contract) };
  return contract >= 12 ? [legacy, AUTO_HOSTNAME] : [legacy];
}
