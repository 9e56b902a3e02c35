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
  named,
  NATURAL,
  NONZERO_ADDRESS,
  NONZERO_PREFIX,
  orEmpty,
  PREFIX,
  SUBNET_FILTER,
  UINT16,
  UINT32,
  UINT8,
} from '../schema/formats.js';
import {
  embedded,
  FLAG,
  INTEGER,
  list,
  map,
  NAMED,
  optional,
  record,
  replaced,
  TEXT,
  TEXTS,
  type Fields,
  type KindTable,
} from '../schema/shape.js';

const TABLE = formatted(
  'choice',
  'a routing table: 1 to 252, default, main or local',
  (text) => /^(unspec|default|main|local)$/i.test(text) || (/^[1-9]\d*$/.test(text) && Number(text) <= 252),
);
const PORTS = formatted(
  'number',
  'a port or a range such as 2379-2380',
  (text) => /^\d+(-\d+)?$/.test(text) && text.split('-').every((port) => Number(port) <= 65535),
);
const NOT_NEGATIVE = durationOfAtLeast(0);

const link = (): Fields => ({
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

const dhcp = (): Fields => ({
  ...NAMED,
  routeMetric: UINT32,
  ignoreHostname: FLAG,
  clientIdentifier: enumeration('none mac duid'),
  duidRaw: HEX_BYTES,
});

const probe = (): Fields => ({ ...NAMED, 'interval timeout': NOT_NEGATIVE, failureThreshold: NATURAL });

function bond(): Fields {
  const { mode, ...choices } = BOND_CHOICES;
  return {
    ...link(),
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

function veth(): Fields {
  const end = { ...link(), 'name!*': named('up to 15 characters, without spaces, "/" or ":"', /^[^\s/:]{1,15}$/) };
  return { ...end, peer: embedded(end) };
}

export const NETWORK_KINDS: KindTable = {
  'NetworkDefaultActionConfig@6': () => ({ ingress: enumeration('accept block') }),
  'NetworkRuleConfig@6': () => ({
    ...NAMED,
    'portSelector!': embedded({
      'ports!*': replaced(list({ ...PORTS, type: 'any' })),
      'protocol!': { ...enumeration('tcp udp icmp icmpv6'), optional: false },
    }),
    'ingress!': replaced(list(embedded({ 'subnet* except': PREFIX }))),
  }),
  'KubeSpanEndpointsConfig@8': () => ({ 'extraAnnouncedEndpoints!': list(orEmpty(ADDRESS_AND_PORT)) }),
  'EthernetConfig@10': () => ({
    ...NAMED,
    features: map(FLAG),
    rings: record({
      'rx tx rx-mini rx-jumbo rx-buf-len cqe-size tx-push-buf-len': optional(UINT32),
      'tx-push rx-push tcp-data-split': FLAG,
    }),
    channels: record({ 'rx tx other combined': optional(UINT32) }),
    wakeOnLan: list(enumeration('phy unicast multicast broadcast magic magicsecure filter')),
  }),
  'BondConfig@12': bond,
  'BridgeConfig@12': () => ({
    ...link(),
    hardwareAddr: HEX_BYTES,
    links: TEXTS,
    stp: embedded({ enabled: FLAG }),
    vlan: embedded({ filtering: FLAG }),
  }),
  'DHCPv4Config@12': () => ({ ...dhcp(), 'ignoreRoutes@14': FLAG }),
  'DHCPv6Config@12': dhcp,
  'DummyLinkConfig@12': () => ({ ...link(), hardwareAddr: HEX_BYTES }),
  'HCloudVIPConfig@12': () => ({ 'name!*': ADDRESS, 'link!* apiToken!*': TEXT }),
  'HostnameConfig@12': () => ({
    auto: { type: 'text', choices: ['stable', 'off'] },
    hostname: named(HOSTNAME.wanted, HOSTNAME.pattern),
  }),
  'Layer2VIPConfig@12': () => ({ 'name!*': ADDRESS, 'link!*': TEXT }),
  'LinkAliasConfig@12': () => ({
    'name!*': formatted(
      'name',
      'a name, which may end in %d',
      (text, talos) => talos < 13 || /^[^%]+(%d)?$/.test(text),
    ),
    selector: embedded({ 'match*': LINK_EXPRESSION }),
  }),
  'LinkConfig@12': link,
  'ResolverConfig@12': () => ({
    nameservers: list(
      embedded({ address: ADDRESS, 'protocol@14': enumeration('Do53 DoT DoH'), 'tlsServerName@14': TEXT }),
    ),
    searchDomains: embedded({ domains: TEXTS, disableDefault: FLAG }),
    'hostDNS@14': embedded({ 'enabled forwardKubeDNSToHost resolveMemberNames': FLAG }),
  }),
  'StaticHostConfig@12': () => ({ 'name!*': ADDRESS, 'hostnames!*': TEXTS }),
  'TimeSyncConfig@12': () => ({
    enabled: FLAG,
    bootTimeout: NOT_NEGATIVE,
    ntp: record({ servers: TEXTS, 'useNTS@14': FLAG }),
    ptp: record({ devices: TEXTS }),
  }),
  'VLANConfig@12': () => ({
    ...link(),
    'vlanID*': between(1, 4094),
    vlanMode: enumeration('802.1q 802.1ad'),
    'parent*': TEXT,
  }),
  'WireguardConfig@12': () => ({
    ...link(),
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
  'BlackholeRouteConfig@13': () => ({ 'name!': TEXT, metric: UINT32 }),
  'KubeSpanConfig@13': () => ({
    'enabled advertiseKubernetesNetworks allowDownPeerBypass harvestExtraEndpoints': FLAG,
    mtu: optional(between(1280, 2 ** 32 - 1)),
    filters: record({ endpoints: list(SUBNET_FILTER), excludeAdvertisedNetworks: list(orEmpty(PREFIX)) }),
  }),
  'RoutingRuleConfig@13': () => ({
    'name!*': named('a priority, other than 0, 32500, 32766 and 32767', /^(?!0*(0|32500|3276[67])$)\d+$/),
    'src dst': PREFIX,
    'iifName oifName': TEXT,
    table: optional(TABLE),
    action: enumeration('unspec unicast blackhole unreachable prohibit'),
    'fwMark fwMask': UINT32,
  }),
  'TCPProbeConfig@13': () => ({ ...probe(), 'endpoint*': TEXT }),
  'VRFConfig@13': () => ({
    ...link(),
    hardwareAddr: HEX_BYTES,
    links: TEXTS,
    'table*': { ...between(1, 252), type: 'text' },
  }),
  'BGPInstanceConfig@14': () => ({
    ...NAMED,
    vrf: TEXT,
    'localASN*': UINT32,
    'routerID routeSource': ADDRESS,
    advertise: replaced(TEXTS),
    'multipath installRoutes': FLAG,
    maxPaths: UINT8,
    importRoutes: replaced(list(embedded({ 'bgpInstance*': TEXT, 'prefixes*': list(PREFIX) }))),
    neighbors: replaced(
      list(
        embedded({
          address: ADDRESS,
          link: TEXT,
          'peerASN localASN': UINT32,
          passive: FLAG,
          holdTime: NOT_NEGATIVE,
          bfd: record({ 'transmitInterval receiveInterval': NOT_NEGATIVE, detectMultiplier: UINT8 }),
        }),
      ),
    ),
  }),
  'HTTPProbeConfig@14': () => ({ ...probe(), 'url*': HTTP_URL }),
  'VethConfig@14': veth,
};
