import { badValues, TALOS_TYPES, type Rule } from '../validation/rule.js';

export const address: Rule = {
  id: 'address',
  code: 'invalid-machine-config',
  meaning: 'An IP address, a subnet, a MAC address or a host and port is malformed.',
  fix: 'correct it as the message says.',
  source: `${TALOS_TYPES}/network`,
  find: badValues('address'),
  examples: {
    fails: [
      { role: 'controlplane', patches: ['cluster: {etcd: {advertisedSubnets: ["10.0.0.0/8,"]}}'] },
      {
        patches: [
          '{apiVersion: v1alpha1, kind: LinkConfig, name: e, addresses: [{address: 10.0.0.1}]}',
          '{apiVersion: v1alpha1, kind: DHCPv4Config, name: e}',
        ],
      },
      {
        patches: [
          '{apiVersion: v1alpha1, kind: LinkConfig, name: e, routes: [{destination: 0.0.0.0/0, gateway: 10.0.0.1}]}',
          '{apiVersion: v1alpha1, kind: DHCPv4Config, name: e}',
        ],
      },
      {
        patches: [
          '{apiVersion: v1alpha1, kind: WireguardConfig, name: w, privateKey: "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=", peers: [{publicKey: "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=", endpoint: "a.example:1"}]}',
          '{apiVersion: v1alpha1, kind: DHCPv4Config, name: e}',
        ],
      },
    ],
    passes: [
      'machine: {network: {interfaces: [{interface: e, addresses: [10.0.0.1, "fd00::1/64"]},{interface: f, ignore: true, addresses: [a]}]}}',
    ],
  },
};
