import { parse } from 'yaml';

// Sound patches that between them hold every kind, and most fields. Nothing here comes from the tables.

const KEY = Buffer.alloc(32, 7).toString('base64');

const ENCRYPTION = `{provider: luks2, cipher: aes-xts-plain64, keySize: 256, keys: [{slot: 0, nodeID: {}}, {slot: 1, static: {passphrase: p}}, {slot: 2, kms: {endpoint: "https://kms.example:4443"}}]}`;
const LINK = `up: true, mtu: 1500, addresses: [{address: 192.0.2.5/24, routePriority: 10}], routes: [{destination: 198.51.100.0/24, gateway: 192.0.2.1, source: 192.0.2.5, metric: 5, table: main}]`;
const PROVISIONING = `{diskSelector: {match: 'disk.transport == "nvme" && disk.size > 10u * GB'}, minSize: 1GiB, maxSize: 20GB, grow: true}`;

const TYPED = `
BondConfig: {name: bond0, links: [eth0, eth1], bondMode: 802.3ad, hardwareAddr: "02:00:00:00:00:01", miimon: 100, updelay: 200, xmitHashPolicy: layer3+4, lacpRate: fast, arpIpTargets: [192.0.2.1], adLACPActive: "on", adActorSysPrio: 5, missedMax: 3, primaryReselect: better}
BridgeConfig: {name: br0, links: [eth0], stp: {enabled: true}, vlan: {filtering: true}, ${LINK}}
DHCPv4Config: {name: eth0, routeMetric: 512, ignoreHostname: true, clientIdentifier: mac}
DHCPv6Config: {name: eth0, clientIdentifier: duid, duidRaw: "00:03:00:01:02:03"}
DummyLinkConfig: {name: d0, hardwareAddr: "02:00:00:00:00:02", addresses: [{address: "fd00::1/64"}]}
EthernetConfig: {name: eth0, features: {tx-checksum-ipv4: false}, rings: {rx: 256, tx-push: true}, channels: {combined: 4}, wakeOnLan: [magic]}
EventSinkConfig: {endpoint: "192.0.2.1:8080"}
ExistingVolumeConfig: {name: old, discovery: {volumeSelector: {match: 'volume.partition_label == "data"'}}, mount: {readOnly: true}}
ExtensionServiceConfig: {name: nut, configFiles: [{mountPath: /etc/a, content: a}], environment: [A=b]}
HCloudVIPConfig: {name: 192.0.2.9, link: eth0, apiToken: t}
HostnameConfig: {auto: "off", hostname: node.example}
KmsgLogConfig: {name: log, url: "tcp://192.0.2.1:514/"}
KubeSpanEndpointsConfig: {extraAnnouncedEndpoints: ["192.0.2.1:51820"]}
Layer2VIPConfig: {name: 192.0.2.9, link: eth0}
LinkAliasConfig: {name: net0, selector: {match: 'glob("aa:*", mac(link.permanent_addr)) || link.driver == "e1000"'}}
LinkConfig: {name: eth0, ${LINK}}
NetworkDefaultActionConfig: {ingress: block}
NetworkRuleConfig: {name: r, portSelector: {ports: [50000, 2379-2380], protocol: tcp}, ingress: [{subnet: 192.0.2.0/24, except: 192.0.2.1/32}]}
OOMConfig: {triggerExpression: memory_full_avg10 > 12.0, sampleInterval: 1s}
PCIDriverRebindConfig: {name: "0000:04:00.0", targetDriver: vfio-pci}
RawVolumeConfig: {name: raw, provisioning: ${PROVISIONING}}
RegistryAuthConfig: {name: r.example, username: u, password: p}
RegistryMirrorConfig: {name: docker.io, endpoints: [{url: "https://mirror.example:5000/v2", overridePath: true}], skipFallback: true}
RegistryTLSConfig: {name: r.example, insecureSkipVerify: true}
ResolverConfig: {nameservers: [{address: 192.0.2.53}], searchDomains: {domains: [example.org], disableDefault: true}}
SideroLinkConfig: {apiUrl: "https://link.example:8099?jointoken=a"}
StaticHostConfig: {name: 192.0.2.7, hostnames: [a.example]}
SwapVolumeConfig: {name: swap, provisioning: ${PROVISIONING}, encryption: ${ENCRYPTION}}
TimeSyncConfig: {enabled: true, bootTimeout: 2m, ntp: {servers: [time.example]}}
TrustedRootsConfig: {name: roots, certificates: a}
UserVolumeConfig: {name: data, volumeType: partition, provisioning: ${PROVISIONING}, filesystem: {type: xfs, projectQuotaSupport: true}}
VLANConfig: {name: eth0.5, parent: eth0, vlanID: 5, vlanMode: 802.1q}
VolumeConfig: {name: EPHEMERAL, provisioning: {maxSize: 50%}, encryption: {provider: luks2, keys: [{slot: 0, tpm: {options: {pcrs: [7]}}, lockToState: true}]}}
WatchdogTimerConfig: {device: /dev/watchdog0, timeout: 2m}
WireguardConfig: {name: wg0, privateKey: "${KEY}", listenPort: 51820, peers: [{publicKey: "${KEY}", presharedKey: "${KEY}", endpoint: "192.0.2.1:51820", persistentKeepaliveInterval: 25s, allowedIPs: [10.0.0.0/8]}]}
ZswapConfig: {maxPoolPercent: 20, shrinkerEnabled: true}
`;

const ON_ANY_MACHINE = `
- machine: {network: {interfaces: [{interface: eth0, mtu: 1500, addresses: [192.0.2.5/24], routes: [{network: 0.0.0.0/0, gateway: 192.0.2.1, metric: 5}], vlans: [{vlanId: 5, addresses: [198.51.100.5/24], routes: [{network: 10.0.0.0/8, gateway: 198.51.100.1}]}]}]}}
- machine: {network: {interfaces: [{deviceSelector: {driver: e1000}, dhcp: true, dhcpOptions: {routeMetric: 10}}, {interface: eth1, cidr: 192.0.2.6/24}, {interface: eth2, ignore: true}]}}
- machine: {network: {interfaces: [{interface: bond0, dhcp: true, bond: {interfaces: [eth0, eth1], mode: 802.3ad, lacpRate: fast, xmitHashPolicy: layer2+3, miimon: 100, updelay: 200, adActorSysPrio: 1}}, {interface: br0, bridge: {interfaces: [eth2], stp: {enabled: true}}}]}}
- machine: {network: {interfaces: [{interface: wg0, wireguard: {privateKey: "${KEY}", listenPort: 51820, peers: [{publicKey: "${KEY}", endpoint: "vpn.example:51820", allowedIPs: [10.0.0.0/8]}]}}]}}
- machine: {network: {nameservers: [192.0.2.53], extraHostEntries: [{ip: 192.0.2.7, aliases: [a]}], kubespan: {enabled: true, mtu: 1420, filters: {endpoints: [0.0.0.0/0, "!192.0.2.0/24"]}}}}
- machine: {kubelet: {nodeIP: {validSubnets: [192.0.2.0/24]}, clusterDNS: [10.96.0.10], extraArgs: {rotate-server-certificates: "true"}, extraConfig: {maxPods: 200}, extraMounts: [{source: /var/a, destination: /var/a, type: bind, options: [bind]}]}}
- machine: {nodeLabels: {example.org/rack: r1, gpu: "true"}, nodeAnnotations: {example.org/note: a b}, nodeTaints: {dedicated: "gpu:NoSchedule"}}
- machine: {install: {disk: /dev/sda, wipe: true, diskSelector: {size: ">= 100GB", type: ssd, model: WD*}, grubUseUKICmdline: false, extraKernelArgs: [quiet], extensions: [{image: a}, {image: b}]}}
- machine: {disks: [{device: /dev/sdb, partitions: [{size: 10GB, mountpoint: /var/a}, {mountpoint: /var/b}]}], files: [{path: /var/a, op: create, permissions: 420, content: a}]}
- machine: {systemDiskEncryption: {state: ${ENCRYPTION}}}
- machine: {logging: {destinations: [{endpoint: "udp://192.0.2.1:514", format: json_lines, extraTags: {a: b}}]}, time: {servers: [time.example], bootTimeout: 2m}}
- machine: {registries: {mirrors: {docker.io: {endpoints: ["https://mirror.example"]}}, config: {r.example: {tls: {ca: AAAA, insecureSkipVerify: true}, auth: {username: u}}}}}
- machine: {features: {kubePrism: {enabled: true, port: 7445}, hostDNS: {enabled: true}, nodeAddressSortAlgorithm: v2}, sysctls: {vm.swappiness: "1"}, kernel: {modules: [{name: nbd}]}}
- {persist: true, cluster: {controlPlane: {endpoint: "https://api.example:6443"}, network: {dnsDomain: cluster.local, podSubnets: [10.244.0.0/16]}, discovery: {enabled: true, registries: {service: {endpoint: "https://discovery.example/"}}}}}
- cluster: {externalCloudProvider: {enabled: true, manifests: ["https://a.example/ccm.yaml"]}, inlineManifests: [{name: a, contents: a}, {name: b, contents: b}]}
`;

const ON_A_CONTROL_PLANE = `
- machine: {network: {interfaces: [{interface: eth0, dhcp: true, vip: {ip: 192.0.2.9}}]}, features: {kubernetesTalosAPIAccess: {enabled: true, allowedRoles: ["os:reader"], allowedKubernetesNamespaces: [a]}}}
- cluster: {etcd: {advertisedSubnets: [192.0.2.0/24], listenSubnets: ["!192.0.2.1"], extraArgs: {election-timeout: "5000"}}, network: {cni: {name: custom, urls: ["https://a.example/cni.yaml"]}}}
- cluster: {apiServer: {certSANs: [a], resources: {requests: {cpu: 1, memory: 1Gi}}, authorizationConfig: [{type: Node, name: node}], extraArgs: {audit-log-maxage: "3"}}, scheduler: {resources: {limits: {cpu: 1}}}, proxy: {mode: ipvs}}
`;

const SINCE_13 = `
BlackholeRouteConfig: {name: 198.51.100.0/24, metric: 10}
EnvironmentConfig: {variables: {https_proxy: "http://proxy.example:3128"}}
ExternalVolumeConfig: {name: shared, filesystemType: virtiofs, mount: {readOnly: true, virtiofs: {tag: host}}}
ImageVerificationConfig: {rules: [{image: "registry.example/*", keyless: {issuer: "https://id.example", subject: ci}}, {image: "mirror.example/*", skip: true}]}
KubeSpanConfig: {enabled: true, mtu: 1400, filters: {endpoints: [0.0.0.0/0, "!192.0.2.0/24"], excludeAdvertisedNetworks: [198.51.100.0/24]}}
RoutingRuleConfig: {name: "1000", src: 192.0.2.0/24, iifName: eth0, table: "100", action: unicast, fwMark: 1, fwMask: 255}
TCPProbeConfig: {name: up, interval: 5s, timeout: 2s, failureThreshold: 3, endpoint: "192.0.2.1:443"}
VRFConfig: {name: vrf0, links: [eth1], table: "100", mtu: 1500}
`;

const SINCE_14 = `
BGPInstanceConfig: {name: fabric, localASN: 65001, routerID: 192.0.2.5, advertise: [eth0], maxPaths: 4, multipath: true, neighbors: [{address: 192.0.2.1, peerASN: 65000, holdTime: 9s}]}
ContainerConfig: {name: agent, image: "registry.example/agent:1", args: [a], environment: [A=b], network: {mode: host}, security: {profile: restricted}, resources: {limits: {cpu: 500m, memory: 64MiB}}}
CRICustomizationConfig: {name: metrics, content: "[metrics]"}
DiscoveryServiceConfig: {name: own, endpoint: "https://discovery.example/"}
EtcFileConfig: {name: nfsmount.conf, mode: 420, contents: a}
FilesystemScrubConfig: {interval: 24h}
FilesystemTrimConfig: {interval: 24h}
HTTPProbeConfig: {name: web, interval: 5s, url: "https://probe.example/ok"}
KernelModuleConfig: {name: nvme, parameters: [a=1]}
KubeAPIServerConfig: {image: "registry.k8s.io/kube-apiserver:v1.36.1", apiPort: 6443, certExtraSANs: [api.example], extraArgs: {audit-log-maxage: "5"}, resources: {requests: {cpu: "1"}}}
KubeAuthorizerConfig: {name: rbac, type: RBAC}
KubeExternalManifestConfig: {name: ccm, url: "https://a.example/ccm.yaml", headers: {A: b}}
KubeFlannelCNIConfig: {backendType: vxlan, backendPort: 4789, backendMTU: 1400, extraArgs: [--iface=eth0]}
KubeInlineManifestConfig: {name: a, manifest: "{apiVersion: v1, kind: Namespace, metadata: {name: a}}"}
KubeletConfig: {image: "ghcr.io/siderolabs/kubelet:v1.36.1", config: {maxPods: 200}, extraArgs: {v: "2"}, clusterDNS: [10.96.0.10]}
KubeNetworkConfig: {dnsDomain: cluster.local, podSubnets: [10.244.0.0/16], serviceSubnets: [10.96.0.0/12], nodeCIDRMaskSizeIPv4: 24}
KubeNodeConfig: {registerWithFQDN: true, nodeIP: {validSubnets: [192.0.2.0/24]}, labels: {example.org/rack: r1}, annotations: {a: b}, taints: {dedicated: "gpu:NoSchedule"}}
KubePrismConfig: {port: 7446}
KubeProxyConfig: {enabled: true, mode: nftables, extraArgs: {v: "2"}}
LVMLogicalVolumeConfig: {name: data, type: linear, provisioning: {volumeGroup: pool, minSize: 1GiB, maxSize: 10GiB}}
LVMVolumeGroupConfig: {name: pool, provisioning: {volumeSelector: {match: 'disk.transport == "nvme"'}}}
RAIDArrayConfig: {name: mirror, level: raid1, provisioning: {volumeSelector: {match: 'disk.transport == "nvme"'}}}
SysctlConfig: {params: {vm.swappiness: "1"}}
UdevRulesConfig: {rules: ['SUBSYSTEM=="drm", MODE="0660"']}
VethConfig: {name: veth0, mtu: 1500, peer: {name: veth1}}
`;

const typed = (text) =>
  Object.entries(parse(text)).map(([kind, fields]) => ({ patch: { apiVersion: 'v1alpha1', kind, ...fields } }));

const legacy = [
  ...parse(ON_ANY_MACHINE).map((patch) => ({ patch })),
  ...parse(ON_A_CONTROL_PLANE).map((patch) => ({ patch, needsControlPlane: true })),
];

/** For a generated config of Talos 1.`minor`. From 1.14, most legacy fields clash with its typed documents. */
export const validPatches = (minor) => [
  ...typed(TYPED),
  ...(minor >= 13 ? typed(SINCE_13) : []),
  ...(minor >= 14 ? typed(SINCE_14) : legacy),
];
