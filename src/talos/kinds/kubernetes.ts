import {
  ANNOTATIONS,
  between,
  ENDPOINT_URL,
  HTTP_URL,
  LABELS,
  oneOf,
  PEM,
  PREFIX,
  ROLE,
  SUBDOMAIN,
  SUBNET_FILTER,
  TAINTS,
  UINT16,
  UINT32,
} from '../schema/formats.js';
import {
  ARGUMENTS,
  embedded,
  FLAG,
  FREE_MAP,
  list,
  NAMED,
  OPTIONAL_INTEGER,
  record,
  replaced,
  TEXT,
  TEXT_MAP,
  TEXTS,
  type Fields,
  type KindTable,
} from '../schema/shape.js';

/** What a static pod asks for, which the v1alpha1 document has too. */
export const podResources = (): Fields => ({ 'requests limits': { ...FREE_MAP, key: oneOf('cpu memory') } });

const component = (): Fields => ({ image: TEXT, extraArgs: ARGUMENTS, resources: embedded(podResources()) });
const staticPod = (): Fields => ({ ...component(), env: TEXT_MAP });
const authority = (): Fields => ({ issuingCA: record({ 'cert* key*': PEM }), acceptedCAs: list(PEM) });
const configuration = (): Fields => ({ configuration: replaced(FREE_MAP) });

/** Talos 1.14 moves Kubernetes's settings out of the v1alpha1 document. */
export const KUBERNETES_KINDS: KindTable = {
  'KubeAdmissionControlConfig@14': () => ({ ...NAMED, configuration: FREE_MAP }),
  'KubeAggregatorCAConfig@14': authority,
  'KubeAPIServerCAConfig@14': authority,
  'KubeAPIServerConfig@14': () => ({
    ...staticPod(),
    'image*': TEXT,
    apiPort: OPTIONAL_INTEGER,
    certExtraSANs: TEXTS,
    startupProbes: FLAG,
  }),
  'KubeAuditPolicyConfig@14': configuration,
  'KubeAuthenticationConfig@14': configuration,
  'KubeAuthorizerConfig@14': () => ({ ...NAMED, 'type*': oneOf('Node RBAC Webhook'), webhook: FREE_MAP }),
  'KubeClusterConfig@14': () => ({ 'clusterName*': TEXT, 'endpoint*': ENDPOINT_URL }),
  'KubeControllerManagerConfig@14': () => ({ ...staticPod(), enabled: FLAG }),
  'KubeCoreDNSConfig@14': () => ({ enabled: FLAG, image: TEXT }),
  'KubeCredentialProviderConfig@14': configuration,
  'KubeEtcdEncryptionConfig@14': () => ({ 'config*': FREE_MAP }),
  'KubeExternalManifestConfig@14': () => ({ 'name!*': SUBDOMAIN, headers: TEXT_MAP, 'url*': HTTP_URL }),
  'KubeFlannelCNIConfig@14': () => ({
    'backendType*': TEXT,
    backendPort: UINT16,
    backendMTU: UINT32,
    backendExtraConfig: FREE_MAP,
    resources: embedded(podResources()),
    extraArgs: TEXTS,
    kubeNetworkPoliciesEnabled: FLAG,
  }),
  'KubeInlineManifestConfig@14': () => ({ 'name!*': SUBDOMAIN, manifest: TEXT }),
  'KubeletConfig@14': () => ({
    'image*': TEXT,
    'config!': FREE_MAP,
    extraArgs: ARGUMENTS,
    clusterDNS: TEXTS,
    defaultRuntimeSeccompProfileEnabled: FLAG,
  }),
  'KubeNetworkConfig@14': () => ({
    dnsDomain: TEXT,
    'podSubnets* serviceSubnets*': replaced(list(PREFIX)),
    nodeCIDRMaskSizeIPv4: between(1, 32),
    nodeCIDRMaskSizeIPv6: between(1, 128),
  }),
  'KubeNodeConfig@14': () => ({
    'skipNodeRegistration registerWithFQDN': FLAG,
    'nodeIP!': embedded({ validSubnets: list(SUBNET_FILTER) }),
    labels: LABELS,
    annotations: ANNOTATIONS,
    taints: TAINTS,
  }),
  'KubePrismConfig@14': () => ({ 'port*': between(1, 65535), tlsServerName: TEXT }),
  'KubeProxyConfig@14': () => ({
    ...component(),
    enabled: FLAG,
    mode: oneOf('nftables iptables ipvs'),
    'config!': FREE_MAP,
  }),
  'KubeSchedulerConfig@14': () => ({ ...staticPod(), enabled: FLAG, 'config!': FREE_MAP }),
  'KubeServiceAccountConfig@14': () => ({
    issuer: embedded({ 'privateKey*': PEM, 'issuerURL*': TEXT }),
    accepted: embedded({ 'publicKeys issuers audiences': TEXTS }),
  }),
  'KubeStaticPodConfig@14': () => ({ 'name!*': SUBDOMAIN, 'pod*': replaced(FREE_MAP) }),
  'KubeTalosAPIAccessConfig@14': () => ({ allowedRoles: list(ROLE), allowedKubernetesNamespaces: TEXTS }),
};
