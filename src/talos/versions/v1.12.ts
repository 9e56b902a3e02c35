import { typedDocument } from '../config.js';
import {
  ADDRESS,
  ADDRESS_AND_PORT,
  between,
  BOND_CHOICES,
  durationOfAtLeast,
  enumeration,
  formatted,
  HEX_BYTES,
  HOSTNAME,
  HTTP_URL,
  KEY_OF_32_BYTES,
  LINK_EXPRESSION,
  MEMORY_EXPRESSION,
  named,
  NONZERO_ADDRESS,
  NONZERO_PREFIX,
  orEmpty,
  PEM,
  PREFIX,
  UINT16,
  UINT32,
  UINT8,
} from '../schema/formats.js';
import { embedded, FLAG, INTEGER, list, NAMED, optional, record, TEXT, TEXTS, type Fields } from '../schema/shape.js';
import type { TalosVersion } from '../version.js';

export const TABLE = formatted(
  'choice',
  'a routing table: 1 to 252, default, main or local',
  (text) => /^(unspec|default|main|local)$/i.test(text) || (/^[1-9]\d*$/.test(text) && Number(text) <= 252),
);

export const NOT_NEGATIVE = durationOfAtLeast(0);

export const linkFields = (): Fields => ({
  ...NAMED,
  'up multicast': FLAG,
  mtu: UINT32,
  addresses: list(embedded({ 'address*': NONZERO_PREFIX, routePriority: optional(UINT32) })),
  routes: list(
    embedded({
      destination: NONZERO_PREFIX,
      'gateway source': NONZERO_ADDRESS,
      'metric mtu': UINT32,
      table: optional(TABLE),
    }),
  ),
});

const dhcpFields = (): Fields => ({
  ...NAMED,
  routeMetric: UINT32,
  ignoreHostname: FLAG,
  clientIdentifier: enumeration('none mac duid'),
  duidRaw: HEX_BYTES,
});

function bondFields(): Fields {
  const { mode, ...choices } = BOND_CHOICES;
  return {
    ...linkFields(),
    ...Object.fromEntries(Object.entries(choices).map(([name, words]) => [name, enumeration(words)])),
    'links*': TEXTS,
    'bondMode*': enumeration(mode),
    hardwareAddr: HEX_BYTES,
    'arpIpTargets nsIp6Targets': list(orEmpty(ADDRESS)),
    adLACPActive: enumeration('off on'),
    'miimon updelay downdelay arpInterval resendIGMP minLinks lpInterval packetsPerSlave peerNotifDelay':
      optional(UINT32),
    'adActorSysPrio adUserPortKey': optional(UINT16),
    'numPeerNotif tlbLogicalLb allSlavesActive missedMax': optional(UINT8),
    useCarrier: FLAG,
  };
}

export const V1_12: TalosVersion = {
  minor: 12,
  providerReleases: ['0.6.11', '0.7.0-alpha.0', '0.7.0-alpha.1'],
  kubernetes: { oldest: 30, newest: 35 },
  newBehaviours: ['multipleDocuments'],

  newKinds: {
    network: {
      BondConfig: { fields: bondFields, sharesNamesWith: 'LinkConfig' },
      BridgeConfig: {
        fields: () => ({
          ...linkFields(),
          hardwareAddr: HEX_BYTES,
          links: TEXTS,
          stp: embedded({ enabled: FLAG }),
          vlan: embedded({ filtering: FLAG }),
        }),
        sharesNamesWith: 'LinkConfig',
      },
      DHCPv4Config: { fields: dhcpFields },
      DHCPv6Config: { fields: dhcpFields },
      DummyLinkConfig: { fields: () => ({ ...linkFields(), hardwareAddr: HEX_BYTES }), sharesNamesWith: 'LinkConfig' },
      HCloudVIPConfig: {
        fields: () => ({ 'name!*': ADDRESS, 'link!* apiToken!*': TEXT }),
        sharesNamesWith: 'Layer2VIPConfig',
      },
      HostnameConfig: {
        fields: () => ({
          auto: { type: 'text', choices: ['stable', 'off'] },
          hostname: named(HOSTNAME.wanted, HOSTNAME.pattern),
        }),
        replaces: ['machine.network.hostname', 'machine.features.stableHostname'],
      },
      Layer2VIPConfig: { fields: () => ({ 'name!*': ADDRESS, 'link!*': TEXT }), sharesNamesWith: 'Layer2VIPConfig' },
      LinkAliasConfig: {
        fields: () => ({
          ...NAMED,
          selector: embedded({ 'match*': LINK_EXPRESSION }),
        }),
      },
      LinkConfig: { fields: linkFields, sharesNamesWith: 'LinkConfig' },
      ResolverConfig: {
        fields: () => ({
          nameservers: list(embedded({ address: ADDRESS })),
          searchDomains: embedded({ domains: TEXTS, disableDefault: FLAG }),
        }),
        replaces: [
          'machine.network.searchDomains',
          'machine.network.nameservers',
          'machine.network.disableSearchDomain',
        ],
      },
      StaticHostConfig: { fields: () => ({ 'name!*': ADDRESS, 'hostnames!*': TEXTS }) },
      TimeSyncConfig: {
        fields: () => ({
          enabled: FLAG,
          bootTimeout: NOT_NEGATIVE,
          ntp: record({ servers: TEXTS }),
          ptp: record({ devices: TEXTS }),
        }),
        replaces: ['machine.time.disabled', 'machine.time.servers', 'machine.time.bootTimeout'],
      },
      VLANConfig: {
        fields: () => ({
          ...linkFields(),
          'vlanID*': between(1, 4094),
          vlanMode: enumeration('802.1q 802.1ad'),
          'parent*': TEXT,
        }),
        sharesNamesWith: 'LinkConfig',
      },
      WireguardConfig: {
        fields: () => ({
          ...linkFields(),
          'privateKey*': KEY_OF_32_BYTES,
          listenPort: UINT16,
          firewallMark: INTEGER,
          peers: list(
            embedded({
              'publicKey* presharedKey': KEY_OF_32_BYTES,
              endpoint: ADDRESS_AND_PORT,
              persistentKeepaliveInterval: NOT_NEGATIVE,
              allowedIPs: list(orEmpty(PREFIX)),
            }),
          ),
        }),
        sharesNamesWith: 'LinkConfig',
      },
    },
    system: {
      OOMConfig: {
        fields: () => ({
          'triggerExpression cgroupRankingExpression': MEMORY_EXPRESSION,
          sampleInterval: durationOfAtLeast(0),
          strictCgroupClassOrdering: FLAG,
        }),
      },
      RegistryAuthConfig: { fields: () => ({ ...NAMED, 'username password auth identityToken': TEXT }) },
      RegistryMirrorConfig: {
        fields: () => ({
          ...NAMED,
          endpoints: list(embedded({ 'url*': HTTP_URL, overridePath: FLAG })),
          skipFallback: FLAG,
        }),
      },
      RegistryTLSConfig: {
        fields: () => ({
          ...NAMED,
          clientIdentity: record({ 'cert* key*': PEM }),
          ca: PEM,
          insecureSkipVerify: FLAG,
        }),
      },
    },
  },

  newFields: {
    v1alpha1: () => ({
      'machine.network.kubespan.filters.excludeAdvertisedNetworks': list(PREFIX),
      'machine.install.grubUseUKICmdline': FLAG,
    }),
    UserVolumeConfig: () => ({ 'volumeType after encryption': enumeration('partition disk directory') }),
  },

  generatedConfig: (type) => ({
    set: { 'machine.install.grubUseUKICmdline': true },
    remove: [
      'machine.features.rbac',
      'machine.features.stableHostname',
      'machine.features.apidCheckExtKeyUsage',
      ...(type === 'worker' ? [] : ['cluster.apiServer.certSANs', 'cluster.apiServer.disablePodSecurityPolicy']),
    ],
    documents: () => [typedDocument('HostnameConfig', { auto: 'stable' })],
  }),
};
