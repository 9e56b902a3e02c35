import {
  ADDRESS,
  ADDRESS_OR_PREFIX,
  BASE64,
  between,
  BOND_CHOICES,
  DNS_NAME,
  ENDPOINT_URL,
  formatted,
  HOST_AND_PORT,
  KEY_OF_32_BYTES,
  LABELS,
  NATURAL,
  oneOf,
  PREFIX,
  PRIVATE_KEY,
  SIZE,
  SIZE_CONDITION,
  SUBNET_FILTER,
  TAINTS,
  UINT16,
  UINT32,
  UINT8,
  url,
} from './formats.js';
import {
  ARGUMENTS,
  checkedIf,
  DURATION,
  embedded,
  FLAG,
  FREE_MAP,
  INTEGER,
  list,
  map,
  neverNull,
  optional,
  record,
  replaced,
  TEXT,
  TEXT_MAP,
  TEXTS,
  type Fields,
  type RecordShape,
} from './shape.js';

// The tables of this file are written in the notation of shape.ts.

export const API_ROLES = 'os:admin os:operator os:reader os:etcd:backup os:impersonator';

/** What a static pod asks for. Typed documents have it too. */
export const POD_RESOURCES: Fields = { 'requests limits': { ...FREE_MAP, key: oneOf('cpu memory') } };

/** The ways to unlock an encrypted volume. Typed documents have them too. */
export const keySources = (tpm: Fields = {}): Fields => ({
  'slot!': INTEGER,
  static: record({ passphrase: TEXT }),
  nodeID: record(),
  kms: record({ 'endpoint!': TEXT }),
  tpm: record({ checkSecurebootStatusOnEnroll: FLAG }, tpm),
});

const ifEnabled = (shape: RecordShape): RecordShape => checkedIf(shape, ({ enabled }) => enabled === true);

const KEY_PAIR = replaced(record({ 'crt!': BASE64, 'key!': PRIVATE_KEY }));
const SWITCH = record({ disabled: FLAG });

const SELECTOR: Fields = { 'busPath hardwareAddr pciID driver': TEXT };

const ADDRESSING: Fields = {
  addresses: list(ADDRESS_OR_PREFIX),
  cidr: ADDRESS_OR_PREFIX,
  dhcp: FLAG,
  dhcpOptions: record({ 'routeMetric!': UINT32, 'ipv4 ipv6': FLAG, duidv6: TEXT }),
};

const VIP_PROVIDERS: Fields = { 'equinixMetal hcloud': record({ 'apiToken!': TEXT }) };

/** Talos does not validate a VLAN's routes or its VIP. */
const VLAN = record(ADDRESSING, {
  'vlanId!': UINT16,
  mtu: UINT32,
  'routes!': list(record({ 'network! gateway! source': TEXT, 'metric mtu': UINT32 })),
  vip: record(VIP_PROVIDERS, { ip: TEXT }),
});

const BOND = record(Object.fromEntries(Object.entries(BOND_CHOICES).map(([name, words]) => [name, oneOf(words)])), {
  'interfaces! arpIPTarget': TEXTS,
  deviceSelectors: list(embedded(SELECTOR)),
  'mode!': oneOf(BOND_CHOICES.mode),
  'adActorSystem primary': TEXT,
  'miimon updelay downdelay arpInterval resendIgmp minLinks lpInterval packetsPerSlave peerNotifyDelay': UINT32,
  'numPeerNotif tlbDynamicLb allSlavesActive': UINT8,
  'adActorSysPrio adUserPortKey': UINT16,
  useCarrier: FLAG,
});

const INTERFACE = record(ADDRESSING, {
  interface: TEXT,
  deviceSelector: record(SELECTOR),
  mtu: INTEGER,
  vip: record(VIP_PROVIDERS, { 'ip*': ADDRESS }),
  routes: list(neverNull(record({ 'network!': PREFIX, 'gateway! source': ADDRESS, 'metric mtu': UINT32 }))),
  'ignore dummy': FLAG,
  vlans: list(neverNull(VLAN), 'vlanId'),
  bond: BOND,
  bridge: record({ 'interfaces!': TEXTS, stp: record({ enabled: FLAG }) }),
  wireguard: record({
    'privateKey*': KEY_OF_32_BYTES,
    'listenPort firewallMark': INTEGER,
    peers: list(
      neverNull(
        record({
          'publicKey*': KEY_OF_32_BYTES,
          endpoint: HOST_AND_PORT,
          persistentKeepaliveInterval: DURATION,
          allowedIPs: list(PREFIX),
        }),
      ),
    ),
  }),
});

const NETWORK = record({
  hostname: TEXT,
  interfaces: list(neverNull(checkedIf(INTERFACE, ({ ignore }) => !ignore)), 'interface', 'deviceSelector'),
  nameservers: TEXTS,
  extraHostEntries: list(record({ 'ip!': TEXT, 'aliases!': TEXTS })),
  disableSearchDomain: FLAG,
  kubespan: ifEnabled(
    record({
      'enabled advertiseKubernetesNetworks allowDownPeerBypass harvestExtraEndpoints': FLAG,
      mtu: optional(between(1280, 2 ** 32 - 1)),
      filters: record({ endpoints: list(SUBNET_FILTER) }),
    }),
  ),
});

const KUBELET = record({
  image: TEXT,
  clusterDNS: TEXTS,
  extraArgs: ARGUMENTS,
  extraMounts: list(
    embedded({
      'destination! type source': TEXT,
      options: TEXTS,
      'uidMappings gidMappings': list(embedded({ 'containerID! hostID! size!': UINT32 })),
    }),
  ),
  'extraConfig credentialProviderConfig': FREE_MAP,
  'defaultRuntimeSeccompProfileEnabled registerWithFQDN skipNodeRegistration disableManifestsDirectory': FLAG,
  nodeIP: record({ validSubnets: list(SUBNET_FILTER) }),
});

const LOG_ENDPOINT = optional(
  url('a tcp:// or udp:// URL', ({ scheme, host, port }) => /^(tcp|udp)$/.test(scheme) && host + port !== ''),
);

const MACHINE = record({
  'type!': oneOf('worker controlplane init join'),
  'token!': TEXT,
  ca: KEY_PAIR,
  'certSANs!': TEXTS,
  controlPlane: record({ 'controllerManager scheduler': SWITCH }),
  kubelet: KUBELET,
  pods: list(FREE_MAP),
  network: NETWORK,
  disks: list(
    neverNull(
      record({
        device: TEXT,
        partitions: list(neverNull(record({ size: { ...SIZE, type: 'any' }, mountpoint: TEXT }))),
      }),
    ),
  ),
  install: record({
    'disk image': TEXT,
    diskSelector: record({ size: SIZE_CONDITION, 'name model serial modalias uuid wwid type busPath': TEXT }),
    extraKernelArgs: TEXTS,
    extensions: list(embedded({ 'image!': TEXT })),
    'bootloader wipe! legacyBIOSSupport': FLAG,
  }),
  files: list(record({ 'content! path! op!': TEXT, 'permissions!': UINT32 })),
  'env sysctls sysfs': TEXT_MAP,
  nodeLabels: LABELS,
  nodeTaints: TAINTS,
  time: record({ disabled: FLAG, servers: TEXTS, bootTimeout: DURATION }),
  registries: embedded({
    mirrors: map(neverNull(record({ 'endpoints!': TEXTS, overridePath: FLAG }))),
    config: map(
      neverNull(
        record({
          tls: record({ clientIdentity: KEY_PAIR, ca: BASE64, insecureSkipVerify: FLAG }),
          auth: record({ 'username password auth identityToken': TEXT }),
        }),
      ),
    ),
  }),
  systemDiskEncryption: record({
    'state ephemeral': record({
      'provider! cipher': TEXT,
      'keys!*': list(neverNull(record(keySources()))),
      'keySize blockSize': NATURAL,
      options: TEXTS,
    }),
  }),
  features: record({
    'rbac stableHostname apidCheckExtKeyUsage diskQuotaSupport': FLAG,
    kubernetesTalosAPIAccess: ifEnabled(
      record({ enabled: FLAG, allowedRoles: list(oneOf(API_ROLES)), allowedKubernetesNamespaces: TEXTS }),
    ),
    kubePrism: record({ enabled: FLAG, port: INTEGER }),
  }),
  udev: record({ rules: TEXTS }),
  logging: record({
    'destinations!': list(embedded({ 'endpoint!*': LOG_ENDPOINT, 'format!*': oneOf('json_lines') })),
  }),
  kernel: record({ modules: list(record({ 'name!': TEXT, parameters: TEXTS })) }),
  seccompProfiles: list(record({ 'name!': TEXT, 'value!': FREE_MAP })),
});

const COMPONENT: Fields = { image: TEXT, extraArgs: ARGUMENTS };

const STATIC_POD: Fields = {
  ...COMPONENT,
  extraVolumes: list(embedded({ 'hostPath! mountPath!': TEXT, readonly: { type: 'flag' } })),
  env: TEXT_MAP,
  resources: record(POD_RESOURCES),
};

const CNI = record({
  'name*': oneOf('flannel custom none'),
  urls: list(ENDPOINT_URL),
  flannel: record({ extraArgs: TEXTS }),
});

const DISCOVERY_SERVICE = embedded({
  disabled: FLAG,
  endpoint: url('a URL with no path', ({ scheme, path }) => path === '/' || (scheme !== '' && path === '')),
});

const CLUSTER = record({
  'id secret clusterName token aescbcEncryptionSecret secretboxEncryptionSecret': TEXT,
  'controlPlane!': record({ 'endpoint!*': optional(ENDPOINT_URL), localAPIServerPort: INTEGER }),
  network: record({
    cni: checkedIf(CNI, (_, { isControlPlane }) => isControlPlane),
    'dnsDomain!': DNS_NAME,
    'podSubnets! serviceSubnets!': replaced(TEXTS),
  }),
  'ca aggregatorCA': KEY_PAIR,
  serviceAccount: replaced(record({ 'key!': PRIVATE_KEY })),
  apiServer: record(STATIC_POD, {
    certSANs: TEXTS,
    disablePodSecurityPolicy: FLAG,
    admissionControl: list(record({ 'name!': TEXT, 'configuration!': FREE_MAP }), 'name'),
    auditPolicy: replaced(FREE_MAP),
  }),
  controllerManager: record(STATIC_POD),
  scheduler: record(STATIC_POD, { config: FREE_MAP }),
  proxy: record(COMPONENT, { disabled: FLAG, mode: TEXT }),
  etcd: record(COMPONENT, {
    'ca!': KEY_PAIR,
    subnet: SUBNET_FILTER,
    'advertisedSubnets listenSubnets': list(SUBNET_FILTER),
  }),
  discovery: ifEnabled(
    record({
      enabled: FLAG,
      'registries!': embedded({
        'kubernetes!': embedded({ disabled: FLAG }),
        'service!': checkedIf(DISCOVERY_SERVICE, ({ disabled }) => !disabled),
      }),
    }),
  ),
  coreDNS: record({ disabled: FLAG, image: TEXT }),
  externalCloudProvider: record({ enabled: FLAG, manifests: list(ENDPOINT_URL) }),
  extraManifests: TEXTS,
  extraManifestHeaders: TEXT_MAP,
  inlineManifests: list(
    embedded({ 'name!*': formatted('name', 'more than white space', (text) => text.trim() !== ''), 'contents!': TEXT }),
  ),
  adminKubeconfig: record({ certLifetime: DURATION }),
  'allowSchedulingOnMasters allowSchedulingOnControlPlanes': FLAG,
});

/** The v1alpha1 document, without the fields that the files in versions/ add to it. */
export const FIRST_LEGACY_SHAPE = record({
  'version!': TEXT,
  'debug persist': FLAG,
  'machine!': MACHINE,
  'cluster!': CLUSTER,
});
