import { worker } from '../configs.js';
import { stream } from '../streams.js';
import { DISK, onMetal } from './machines.js';

// For each rule: configs that break it and no other, and near misses that break none. A string is a strategic patch
// for a 1.12 worker on Sidero; a mapping can say more.

const machine = (fields) => `machine: {${fields}}`;
const cluster = (fields) => `cluster: {${fields}}`;
const doc = (kind, fields = '') => `{apiVersion: v1alpha1, kind: ${kind}, ${fields}}`;
const nic = (...entries) => machine(`network: {interfaces: [${entries.map((entry) => `{${entry}}`)}]}`);
const bond = (options) => nic(`interface: b, bond: {interfaces: [e], ${options}}`);
const kubelet = (config) => machine(`kubelet: {extraConfig: {${config}}}`);
const flags = (args) => machine(`kubelet: {extraArgs: {${args}}}`);
const file = (...entries) =>
  machine(`files: [${entries.map((entry) => `{${entry}, permissions: 0o644, content: a}`)}]`);
const admission = (config) =>
  cluster(`apiServer: {admissionControl: [{name: PodSecurity, configuration: {${config}}}]}`);
const image = (version) => machine(`install: {image: "ghcr.io/siderolabs/installer:${version}"}`);
const volume = (fields) => doc('UserVolumeConfig', `name: v, ${fields}`);
const selecting = (match, sizes = 'maxSize: 1GB') =>
  volume(`provisioning: {diskSelector: {match: '${match}'}, ${sizes}}`);
const ports = (list) =>
  doc('NetworkRuleConfig', `name: r, portSelector: {ports: [${list}], protocol: tcp}, ingress: [{subnet: 10.0.0.0/8}]`);
const link = (fields) => all(doc('LinkConfig', `name: e, ${fields}`), DHCP);
const manifest = (bytes) => cluster(`inlineManifests: [{name: a, contents: ${'a'.repeat(bytes)}}]`);

const all = (...patches) => ({ patches });
const on = (version, ...patches) => ({ version, patches });
const control = (...patches) => ({ type: 'controlplane', patches });
const spec = (fields) => ({ spec: fields });

const DHCP = doc('DHCPv4Config', 'name: e');
const BLOCK = doc('NetworkDefaultActionConfig', 'ingress: block');
const KEY = `${'A'.repeat(43)}=`;
const LUKS = 'provider: luks2, keys: [{nodeID: {}, slot: 0}]';
const RESOLVER = doc('ResolverConfig', 'nameservers: [{address: 1.1.1.1}]');
const TIME = doc('TimeSyncConfig', 'ntp: {servers: [a]}');
const VLAN = [doc('VLANConfig', 'name: e.5, parent: e, vlanID: 5'), doc('DHCPv4Config', 'name: e.5')];

// prettier-ignore
export const EXAMPLES = {
  'unknown-key': { fails: [machine('instal: {}'), doc('LinkConf', 'name: e')], passes: [machine('install: {}')] },
  unloadable: { fails: [machine('certSANs: a')], passes: [machine('certSANs: [a]')] },
  address: {
    fails: [
      control(cluster('etcd: {advertisedSubnets: ["10.0.0.0/8,"]}')),
      link('addresses: [{address: 10.0.0.1}]'),
      link('routes: [{destination: 0.0.0.0/0, gateway: 10.0.0.1}]'),
      all(doc('WireguardConfig', `name: w, privateKey: "${KEY}", peers: [{publicKey: "${KEY}", endpoint: "a.example:1"}]`), DHCP),
    ],
    passes: [nic('interface: e, addresses: [10.0.0.1, "fd00::1/64"]', 'interface: f, ignore: true, addresses: [a]')],
  },
  url: { fails: [cluster('controlPlane: {endpoint: "api.example:6443"}')], passes: [cluster('controlPlane: {endpoint: "https://[fd00::1]:6443"}')] },
  choice: { fails: [bond('mode: lacp'), control(cluster('network: {cni: {name: cilium}}'))], passes: [cluster('network: {cni: {name: cilium}}')] },
  number: { fails: [doc('WatchdogTimerConfig', 'device: a, timeout: 9s')], passes: [doc('WatchdogTimerConfig', 'device: a, timeout: 10s')] },
  size: { fails: [selecting('!system_disk', 'maxSize: -1GB')], passes: [selecting('!system_disk', 'minSize: 1.5 GiB, maxSize: 50%'), on('v1.13', selecting('!system_disk', 'maxSize: -1GB'))] },
  name: { fails: [doc('UserVolumeConfig', 'name: a_b, volumeType: directory')], passes: [doc('UserVolumeConfig', 'name: a-b, volumeType: directory')] },
  label: { fails: [machine('nodeLabels: {rack: "${RACK}"}'), control(machine('nodeTaints: {a: "b:Never"}'))], passes: [machine('nodeLabels: {a.example/rack: ""}')] },
  encoding: { fails: [machine('ca: {crt: "${CA}"}')], passes: [machine('ca: {crt: AAAA}')] },
  expression: {
    fails: [selecting('disk.size > 10 * GB'), selecting('disk.name == "sda"')],
    passes: [selecting('disk.symlinks.exists(s, s.endsWith("=(")) && !(disk.model in ["a", "b"]) || disk.size >= 2u * TB')],
  },
  'required-field': { fails: [all(doc('BondConfig', 'name: e, links: [f]'), DHCP)], passes: [all(doc('BondConfig', 'name: e, links: [f], bondMode: broadcast'), DHCP)] },
  'required-section': { fails: [machine('ca: {$patch: delete}'), cluster('controlPlane: {$patch: delete}')], passes: [machine('ca: {$patch: delete}, acceptedCAs: [{crt: AAAA}]')] },
  'control-plane-only': { fails: [cluster('etcd: {advertisedSubnets: [10.0.0.0/8]}'), on('v1.14', doc('KubeCoreDNSConfig', 'enabled: false'))], passes: [control(cluster('etcd: {advertisedSubnets: [10.0.0.0/8]}'))] },
  'worker-vip': { fails: [nic('interface: e, vlans: [{vlanId: 5, vip: {ip: 10.0.0.9}}]')], passes: [control(nic('interface: e, vip: {ip: 10.0.0.9}'))] },
  'interface-identity': { fails: [nic('dhcp: true')], passes: [nic('deviceSelector: {physical: false}')] },
  'interface-addressing': { fails: [nic('interface: e, routes: [{metric: 1}]')], passes: [nic('interface: e, routes: [{gateway: 10.0.0.1}]')] },
  'link-members': { fails: [nic('interface: b, bridge: {interfaces: [e]}', 'interface: e, dhcp: true')], passes: [nic('interface: b, bridge: {interfaces: [e]}', 'interface: e, mtu: 9000')] },
  'bond-options': { fails: [bond('arpIPTarget: [10.0.0.1]'), bond('miimon: 100, updelay: 150')], passes: [bond('mode: 802.3ad, lacpRate: fast, miimon: 100, updelay: 200')] },
  'install-disk': { fails: [machine('install: {disk: {$patch: delete}}'), machine('install: {diskSelector: {name: sda}}')], passes: [machine('install: {disk: {$patch: delete}, diskSelector: {type: ssd}}')] },
  'kernel-arguments': { fails: [machine('install: {extraKernelArgs: [a]}')], passes: [on('v1.11', machine('install: {extraKernelArgs: [a]}'))] },
  'partition-order': { fails: [machine('disks: [{device: a, partitions: [{mountpoint: a}, {size: 1GB}]}]')], passes: [machine('disks: [{device: a, partitions: [{size: 1GB}, {mountpoint: a}]}]')] },
  'encryption-keys': { fails: [machine('systemDiskEncryption: {state: {provider: luks2, keys: [{nodeID: {}}, {tpm: {}}]}}')], passes: [machine('systemDiskEncryption: {state: {provider: luks2, keys: [{nodeID: {}}, {tpm: {}, slot: 1}]}}')] },
  'repeated-entry': { fails: [all(manifest(1), manifest(2))], passes: [manifest(1)] },
  'kubelet-protected-field': { fails: [kubelet('port: 1')], passes: [kubelet('readOnlyPort: 1')] },
  discovery: { fails: [all(machine('network: {kubespan: {enabled: true}}'), cluster('discovery: {enabled: false}'))], passes: [cluster('discovery: {enabled: false}, id: {$patch: delete}')] },
  'cni-options': { fails: [control(cluster('network: {cni: {name: none, urls: ["https://a"]}}'))], passes: [control(cluster('network: {cni: {name: custom, urls: ["https://a"]}}'))] },
  'exclusive-fields': { fails: [doc('RegistryAuthConfig', 'name: a, username: a, auth: a')], passes: [doc('RegistryAuthConfig', 'name: a, username: a, password: a')] },
  'dependent-fields': { fails: [doc('DHCPv4Config', 'name: e, clientIdentifier: duid')], passes: [doc('DHCPv4Config', 'name: e, clientIdentifier: duid, duidRaw: "00:01"')] },
  'host-dns': {
    fails: [on('v1.13', machine('features: {hostDNS: {enabled: false}}')), on('v1.14', doc('ResolverConfig', 'hostDNS: {enabled: false}'))],
    passes: [machine('features: {hostDNS: {enabled: false}}')],
  },
  'authorization-flags': { fails: [control(cluster('apiServer: {extraArgs: {authorization-mode: Node}, authorizationConfig: [{type: Node, name: a}]}'))], passes: [control(cluster('apiServer: {extraArgs: {authorization-mode: Node}}'))] },
  persist: { fails: ['persist: false'], passes: ['persist: true'] },
  'hostname-choice': {
    fails: [doc('HostnameConfig', 'hostname: a'), doc('HostnameConfig', 'auto: off')],
    passes: [doc('HostnameConfig', 'auto: off, hostname: a'), on('v1.13', doc('HostnameConfig', 'auto: off'))],
  },
  'port-ranges': { fails: [ports('80, 70-90')], passes: [ports('80, 81-90')] },
  'volume-provisioning': { fails: [volume('filesystem: {type: xfs}'), selecting('true', 'minSize: 1GiB, maxSize: 1GB')], passes: [selecting('true', 'minSize: 1GB, maxSize: 1GiB')] },
  'image-verification': { fails: [on('v1.13', doc('ImageVerificationConfig', 'rules: [{image: a/b}]'))], passes: [on('v1.13', doc('ImageVerificationConfig', 'rules: [{image: a/b, skip: true}]'))] },
  'cluster-network': { fails: [on('v1.14', doc('KubeNetworkConfig', 'serviceSubnets: [10.0.0.0/8]'))], passes: [on('v1.14', doc('KubeNetworkConfig', 'serviceSubnets: [10.96.0.0/12]'))] },
  'encrypted-dns': { fails: [on('v1.14', doc('ResolverConfig', 'nameservers: [{address: 1.1.1.1, protocol: DoT}]'))], passes: [on('v1.14', doc('ResolverConfig', 'nameservers: [{address: 1.1.1.1, protocol: DoT, tlsServerName: a}]'))] },
  'legacy-conflict': {
    fails: [
      machine('network: {hostname: a}'),
      machine('features: {stableHostname: true}'),
      ...['searchDomains: [a]', 'nameservers: [8.8.8.8]', 'disableSearchDomain: true'].map((field) => all(machine(`network: {${field}}`), RESOLVER)),
      ...['disabled: true', 'servers: [b]', 'bootTimeout: 1m'].map((field) => all(machine(`time: {${field}}`), TIME)),
      ...['STATE', 'EPHEMERAL'].map((name) => all(machine(`systemDiskEncryption: {${name.toLowerCase()}: {${LUKS}}}`), doc('VolumeConfig', `name: ${name}, encryption: {${LUKS}}`))),
      on('v1.13', machine('network: {kubespan: {enabled: true}}'), doc('KubeSpanConfig', 'enabled: true')),
      ...[flags('v: "2"'), machine('nodeLabels: {a: b}'), cluster('network: {dnsDomain: a}'), machine('features: {hostDNS: {enabled: true}}')].map((patch) => on('v1.14', patch)),
    ],
    passes: [
      all(machine('network: {nameservers: [a], disableSearchDomain: false}, features: {stableHostname: false}, time: {disabled: false, bootTimeout: 0s}'), RESOLVER, TIME),
      all(machine(`systemDiskEncryption: {ephemeral: {${LUKS}}}`), doc('VolumeConfig', 'name: EPHEMERAL, provisioning: {maxSize: 9GB}')),
      on('v1.14', doc('KubeletConfig', 'extraArgs: {v: "2"}'), doc('KubeNodeConfig', 'labels: {a: b}')),
    ],
  },
  'hostname-source': { fails: [spec({ hostname: { source: 'Machinename' } })], passes: [spec({ hostname: { source: 'InfrastructureName' } })] },
  'generate-type': {
    fails: [{ type: 'controlplane', spec: { generateType: 'worker' } }, { input: worker({ generateType: 'join' }).replace('v1alpha3', 'v1beta1') }],
    passes: [spec({ generateType: 'join' })],
  },
  'image-factory': { fails: [spec({ imageFactory: { extensions: ['a/b', 'a/b'] } })], passes: [spec({ imageFactory: { extensions: ['a/b'], bootloader: 'grub' } })] },

  'file-operation': { fails: [file('path: /var/a')], passes: [file('path: /etc/hosts, op: append')] },
  'file-outside-var': { fails: [file('path: /etc/a, op: create')], passes: [file('path: /etc/cri/conf.d/20-customization.part, op: create')] },
  'file-must-exist': { fails: [file('path: /var/a, op: overwrite')], passes: [file('path: /var/a, op: create', 'path: /var/a, op: append')] },
  'kubelet-label': {
    fails: [flags('node-labels: "a=b,node-role.kubernetes.io/worker="'), on('v1.14', doc('KubeletConfig', 'extraArgs: {node-labels: [a]}'))],
    passes: [flags('node-labels: "node.kubernetes.io/pool=a, topology.kubernetes.io/zone=b,notkubernetes.io/c="')],
  },
  'kubelet-taint': { fails: [kubelet('registerWithTaints: [{key: a, effect: NoShedule}]')], passes: [flags('register-with-taints: "a=b:NoSchedule,c:NoExecute"')] },
  'denied-argument': { fails: [flags('cert-dir: /var/a'), control(cluster('etcd: {extraArgs: {listen-client-urls: a}}'))], passes: [control(cluster('etcd: {extraArgs: {listen-metrics-urls: a}}'))] },
  'argument-name': { fails: [flags('--max-pods: "9"')], passes: [flags('max_pods: "9"')] },
  'kubelet-field': { fails: [kubelet('maxPods: "9"'), kubelet('serverTlsBootstrap: true')], passes: [kubelet('maxPods: 9, systemReserved: {cpu: "1"}')] },
  'kubelet-policy': { fails: [kubelet('cpuManagerPolicy: Static')], passes: [kubelet('cpuManagerPolicy: static')] },
  'kubelet-image-gc': { fails: [kubelet('imageGCHighThresholdPercent: 70')], passes: [kubelet('imageGCHighThresholdPercent: 70, imageGCLowThresholdPercent: 50')] },
  'kubelet-shutdown': { fails: [kubelet('shutdownGracePeriod: 0s')], passes: [kubelet('shutdownGracePeriod: 0s, shutdownGracePeriodCriticalPods: 0s')] },
  'kubelet-eviction': { fails: [kubelet('evictionSoft: {memory.available: 1Gi}')], passes: [kubelet('evictionSoft: {memory.available: 1Gi}, evictionSoftGracePeriod: {memory.available: 1m}')] },
  'kubelet-reservation': { fails: [kubelet('cpuManagerPolicy: static, systemReserved: {memory: 1Gi}')], passes: [kubelet('cpuManagerPolicy: static, systemReserved: {memory: 1Gi}, reservedSystemCPUs: "0"')] },
  'kubelet-mount': { fails: [machine('kubelet: {extraMounts: [{destination: /var/a}]}')], passes: [machine('kubelet: {extraMounts: [{destination: /var/a, source: /var/a}]}')] },
  'repeated-exemption': {
    fails: [control(admission('exemptions: {namespaces: [kube-system, a]}')), { ...control(doc('KubeAdmissionControlConfig', 'name: PodSecurity, configuration: {exemptions: {namespaces: [kube-system]}}')), version: 'v1.14' }],
    passes: [control(admission('exemptions: {namespaces: [a]}'))],
  },
  'pod-security-level': { fails: [control(admission('defaults: {enforce: none}'))], passes: [control(admission('defaults: {enforce: privileged}'))] },
  'cluster-subnet': { fails: [cluster('network: {podSubnets: ["10.244.0.0/16,fd00::/64"]}')], passes: [cluster('network: {podSubnets: [10.244.0.0/16, "fd00::/64"]}')] },
  'address-in-cluster-subnet': {
    fails: [all(cluster('network: {serviceSubnets: [10.96.0.0/12]}'), nic('interface: e, addresses: [10.100.0.5/24]'))],
    passes: [all(cluster('network: {serviceSubnets: [10.96.0.0/12]}'), nic('interface: e, addresses: [10.112.0.5/24]'))],
  },
  'config-ahead-of-image': { fails: [image('v1.10.6')], passes: [on('v1.11', image('v1.10.6'))] },
  'image-tag': { fails: [machine('kubelet: {image: "a.example/kubelet:latest"}')], passes: [machine('kubelet: {image: "a.example/kubelet:v1.34.1-fat@sha256:00"}')] },
  'kubernetes-version': {
    fails: [machine('kubelet: {image: "a:v1.29.1"}'), { input: `${worker({ talosVersion: 'v1.12', strategicPatches: [image('v1.12.1')] })}      version: v1.36.0\n` }],
    passes: [machine('kubelet: {image: "a:v1.36.0"}')],
  },
  'user-data-size': {
    fails: [{ input: inCloud('HCloudMachineTemplate', 33_000) }, { input: inCloud('AWSMachineTemplate', 15_000) }],
    passes: [{ input: inCloud('HCloudMachineTemplate', 28_000) }, { input: inCloud('KubevirtMachineTemplate', 300_000) }],
  },
  'redacted-secret': { fails: [control(machine('ca: {crt: AAAA, key: "******"}'))], passes: [control(machine('ca: {crt: AAAA, key: AAAA}'))] },
  firewall: { fails: [all(BLOCK, ports('50000'))], passes: [all(BLOCK, ports('10250, 50000-50001'))] },
  'unfilled-variable': { fails: [machine('install: {disk: "${DISK}"}')], passes: [machine('env: {A: "${B}"}')] },

  'link-in-both-forms': { fails: [all(nic('interface: enx78e7d1ea46da, vlans: [{vlanId: 5, dhcp: true}]'), doc('VLANConfig', 'name: enx7f8ca75.5, vlanID: 5, parent: enx78e7d1ea46da')), all(nic('interface: e, mtu: 1500'), DHCP), all(nic('interface: f, dhcp: true'), doc('BondConfig', 'name: e, links: [f], bondMode: broadcast'))], passes: [all(nic('interface: f, mtu: 1500'), DHCP)] },
  'no-uplink': { fails: [all(...VLAN), doc('WireguardConfig', `name: w, privateKey: "${KEY}", routes: [{gateway: 10.0.0.1}]`)], passes: [all(...VLAN, doc('LinkConfig', 'name: e'))] },
  'worker-taints': { fails: [machine('nodeTaints: {a: "b:NoSchedule"}')], passes: [on('v1.14', doc('KubeNodeConfig', 'taints: {a: "b:NoSchedule"}'))] },
  'worker-reserved-label': { fails: [machine('nodeLabels: {a.k8s.io/b: c}')], passes: [machine('nodeLabels: {a.node.kubernetes.io/b: c}')] },
};

function inCloud(kind, bytes) {
  return stream(
    `${worker({ strategicPatches: [manifest(bytes)] })}      infrastructureRef: {kind: ${kind}, name: m}\n`,
  );
}

function filledIn(example) {
  const {
    type = 'worker',
    version = 'v1.12',
    patches = [],
    spec,
    input,
  } = typeof example === 'string' ? all(example) : example;
  const streamWith = (...more) =>
    input ?? onMetal(type, { talosVersion: version, strategicPatches: [DISK, ...patches, ...more], ...spec });
  // talosctl sees only patches, and only up to its own version.
  const canBeJudged = !spec && !input && version <= 'v1.12';
  return { type, contract: Number(version.slice(3)), patches: [DISK, ...patches], streamWith, canBeJudged };
}

/** `[rule, index, example]`, for `test.each`. */
export const examplesThat = (outcome) =>
  Object.entries(EXAMPLES).flatMap(([rule, examples]) =>
    examples[outcome].map((example, index) => [rule, index, filledIn(example)]),
  );

/** The patch that a finding's fix shows, if it does. */
export const patchIn = ({ fix }) => /add this strategic patch: (\{.*\})/.exec(fix)?.[1];
