import fc from 'fast-check';
import { stringify } from 'yaml';

// Random patches, drawn from few names so that they meet each other. Nothing here comes from the engine's tables.

const one = (...values) => fc.constantFrom(...values);
const rarely = (usual, rare, odds = 25) => fc.oneof({ arbitrary: usual, weight: odds }, { arbitrary: rare, weight: 1 });
const several = (item) => fc.array(item, { maxLength: 3 });

/** Written into the YAML without quotes. */
const bare = (...spellings) => one(...spellings.map((spelling) => `<${spelling}>`));

const DELETE = { $patch: 'delete' };
const text = rarely(one('a', 'b', 'c', '', 'on', '10'), bare('on', 'no', '010', '1.10', 'true', '0x1F', '~'), 4);
const flag = rarely(fc.boolean(), bare('yes', 'off', '"on"'), 5);
const number = one(0, 1, 1400, 9000);
const texts = several(text);
const address = one('10.0.0.1', '10.0.0.2');
const subnet = one('10.1.0.0/16', '10.2.0.0/16');

/** Up to `most` of the fields, now and then null, deleted or of the wrong type, and now and then a stray key. */
function some(fields, most = 3, always = {}) {
  const entry = ([key, value]) =>
    rarely(value, rarely(one(null, DELETE, DELETE), one('a', 7, [], {}, [{}]), 3), 14).map((chosen) => [key, chosen]);
  const entries = rarely(fc.oneof(...Object.entries(fields).map(entry)), one(['typo', 1], ['$patch', 'replace']), 150);
  return fc
    .tuple(fc.record(always), rarely(fc.array(entries, { minLength: 1, maxLength: most }), one([]), 12))
    .map(([head, rest]) => ({ ...head, ...Object.fromEntries(rest) }));
}

const keyed = (key, name, fields) =>
  several(
    rarely(
      some(fields, 3, { [key]: name }),
      name.map((chosen) => ({ [key]: chosen, ...DELETE })),
      12,
    ),
  );

const textMap = some({ a: text, b: text, 'x.io/y': text });
const free = some({
  count: number,
  word: one('a', '', '<on>', '<off>'),
  flag: fc.boolean(),
  list: several(one('a', 1, { k: 'v' })),
  inner: some({ count: number, list: texts }),
  any: one(1, 'a', true, [], {}),
});

const addressing = {
  addresses: several(subnet),
  mtu: number,
  dhcp: flag,
  routes: several(some({ network: subnet, gateway: address, metric: number })),
  vip: some({ ip: address }),
  dhcpOptions: some({ routeMetric: number, ipv6: flag }),
};
const device = {
  ...addressing,
  vlans: keyed('vlanId', one(5, 6), addressing),
  bond: some({ interfaces: texts, mode: text, miimon: number }),
  bridge: some({ interfaces: texts, stp: some({ enabled: flag }) }),
};
const selector = one({ driver: 'a' }, { driver: 'a', busPath: '' }, { driver: 'b' }, { physical: true });

const network = some({
  hostname: text,
  nameservers: several(address),
  searchDomains: texts,
  interfaces: rarely(keyed('interface', one('eth0', 'eth1'), device), keyed('deviceSelector', selector, device), 2),
  extraHostEntries: keyed('ip', address, { aliases: texts }),
  kubespan: some({ enabled: flag, mtu: number }),
});

const machine = some({
  network,
  certSANs: texts,
  ca: one({ crt: 'AAAA' }, { key: 'AAAA' }),
  nodeLabels: textMap,
  sysctls: textMap,
  kubelet: some({
    image: text,
    extraArgs: textMap,
    extraConfig: free,
    nodeIP: some({ validSubnets: several(subnet) }),
  }),
  install: some({ disk: text, wipe: flag, extraKernelArgs: texts, grubUseUKICmdline: flag }),
  files: keyed('path', one('/var/a', '/var/b'), { content: text, permissions: bare('0o644', '0600', '420'), op: text }),
  time: some({ disabled: flag, servers: texts, bootTimeout: one('0s', '30s') }),
  features: some({ rbac: flag, kubePrism: some({ enabled: flag, port: number }), hostDNS: some({ enabled: flag }) }),
  registries: some({
    mirrors: some({ 'docker.io': some({ endpoints: texts, overridePath: flag }) }),
    config: some({ 'docker.io': some({ auth: some({ username: text }) }) }),
  }),
  kernel: some({ modules: keyed('name', one('a', 'b'), { parameters: texts }) }),
  pods: several(free),
});

const cluster = some({
  clusterName: text,
  network: some({
    podSubnets: several(subnet),
    serviceSubnets: several(subnet),
    dnsDomain: text,
    cni: some({ name: text }),
  }),
  apiServer: some({
    certSANs: texts,
    extraArgs: textMap,
    auditPolicy: free,
    admissionControl: keyed('name', one('PodSecurity', 'Other'), { configuration: free }),
    extraVolumes: keyed('hostPath', one('/a', '/b'), { mountPath: text, readonly: flag }),
  }),
  proxy: some({ disabled: flag, mode: text }),
  etcd: some({ extraArgs: textMap, advertisedSubnets: several(subnet) }),
  discovery: some({
    enabled: flag,
    registries: some({ kubernetes: some({ disabled: flag }), service: some({ disabled: flag }) }),
  }),
  inlineManifests: keyed('name', one('a', 'b'), { contents: text }),
  extraManifests: texts,
  allowSchedulingOnControlPlanes: flag,
});

function typed(kind, fields, name?) {
  const head = { apiVersion: one('v1alpha1'), kind: one(kind), ...(name && { name }) };
  return rarely(some(fields, 3, head), fc.record({ ...head, $patch: one('delete') }), 8);
}

const link = { mtu: number, up: flag, addresses: several(fc.record({ address: subnet })) };
const linkName = one('eth0', 'eth1');

const typedDocument = fc.oneof(
  typed('HostnameConfig', { hostname: text, auto: bare('off', 'stable') }),
  typed('LinkConfig', link, linkName),
  typed('BondConfig', { ...link, links: texts, miimon: number, bondMode: one('802.3ad', 'active-backup') }, linkName),
  typed('DHCPv4Config', { routeMetric: number, ignoreHostname: flag }, linkName),
  typed('ResolverConfig', { nameservers: several(fc.record({ address })), searchDomains: some({ domains: texts }) }),
  typed('TimeSyncConfig', { enabled: flag, ntp: some({ servers: texts }) }),
  typed(
    'ExtensionServiceConfig',
    { configFiles: keyed('mountPath', one('/a', '/b'), { content: text }), environment: texts },
    one('a'),
  ),
  typed(
    'NetworkRuleConfig',
    {
      portSelector: fc.record({ ports: several(one(80, '90-99')), protocol: one('tcp', 'udp') }),
      ingress: several(fc.record({ subnet })),
    },
    one('a'),
  ),
);

const legacyDocument = fc.oneof(
  fc.record({ machine }),
  fc.record({ machine: fc.record({ network }) }),
  fc.record({ cluster }),
  fc.record({ machine, cluster }),
);

const toYaml = (value) =>
  stringify(JSON.parse(JSON.stringify(value)), { version: '1.1' }).replace(/['"]?<(.*?)>['"]?/g, '$1');

const strategicPatch = rarely(
  fc.tuple(legacyDocument),
  fc.array(rarely(typedDocument, legacyDocument, 5), { maxLength: 2 }),
  2,
).map((documents) => documents.map(toYaml).join('---\n'));

const index = one('0', '0', '-', '-', '-1', '1', '2', '-2', '01', '+0');
const at = (path, value) => fc.record({ path: typeof path === 'string' ? one(path) : path, value });
const itemOf = (path, value) =>
  at(
    index.map((step) => `${path}/${step}`),
    value,
  );
const plainText = one('a', 'b', '', 'on', '10', 10, true, null);

const target = fc.oneof(
  at('/machine/network', one({}, { hostname: 'a' }, { interfaces: [{ interface: 'eth0' }, { interface: 'eth1' }] })),
  at('/machine/network/interfaces', one([], [{ interface: 'eth0', dhcp: true }])),
  at('/machine/network/hostname', plainText),
  at('/machine/install/disk', plainText),
  at('/machine/install/wipe', one(true, false, null, 'yes')),
  at('/machine/certSANs', one([], ['a', 'b'], null)),
  at('/machine/nodeLabels', one({}, { a: 'b' }, { 'x.io/y': 'a' })),
  at('/machine/kubelet/extraArgs', one({}, { a: 1 })),
  at('/machine/kubelet/extraConfig', one({ count: 1, list: ['a'] }, { any: null })),
  at('/machine/features/kubePrism/port', number),
  at('/cluster/network/cni', one({ name: 'none' })),
  itemOf('/machine/certSANs', plainText),
  itemOf('/cluster/network/podSubnets', subnet),
  fc.oneof(
    itemOf('/machine/network/interfaces', one({ interface: 'eth1' }, { vip: { ip: '10.0.0.1' } })),
    at(one('/machine/nodeLabels/x.io~1y', '/machine/nodeLabels/__proto__', '/machine/kubelet/extraArgs/a'), plainText),
    at(
      one('/machine/network/interfaces/-1/mtu', '/machine/typo', '/machine/type/a', 'x/debug', '/machine/time/servers'),
      number,
    ),
  ),
);

const operation = fc
  .tuple(
    rarely(one('add', 'add', 'add', 'replace'), one('remove', 'remove', 'test', 'copy', 'move'), 5),
    target,
    target,
  )
  .map(([op, { path, value }, other]) => (/copy|move/.test(op) ? { op, path, from: other.path } : { op, path, value }));

const jsonPatch = fc
  .tuple(fc.array(operation, { minLength: 1, maxLength: 2 }), one(JSON.stringify, toYaml))
  .map(([operations, write]) => write(operations));

const chainOf = (contract, patch) =>
  fc.record({
    type: one('worker', 'controlplane'),
    contract,
    patches: fc.array(patch, { minLength: 1, maxLength: 4 }),
  });

/** The same chains for the same seed. JSON patches are rare from 1.12, where they can only be refused. */
export function patchChains(seed, count, newest = 12) {
  const chain = rarely(
    chainOf(one(8, 9, 10, 11), fc.oneof(jsonPatch, strategicPatch)),
    chainOf(fc.integer({ min: 12, max: newest }), rarely(strategicPatch, jsonPatch)),
    2,
  );
  return fc.sample(chain, { seed, numRuns: count, unbiased: true });
}
