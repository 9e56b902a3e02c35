import { badValues, type Rule } from '../validation/rule.js';

export const choice: Rule = {
  id: 'choice',
  code: 'invalid-machine-config',
  meaning: 'A value is none of those that its field takes.',
  fix: 'correct it as the message says.',
  source: 'siderolabs/talos, pkg/machinery/nethelpers',
  find: badValues('choice'),
  examples: {
    fails: [
      'machine: {network: {interfaces: [{interface: b, bond: {interfaces: [e], mode: lacp}}]}}',
      { role: 'controlplane', patches: ['cluster: {network: {cni: {name: cilium}}}'] },
    ],
    passes: ['cluster: {network: {cni: {name: cilium}}}'],
  },
};
