import { at, isSet, textOf } from '../validation/lookup.js';
import { TALOS_VALIDATION, type Rule } from '../validation/rule.js';

export const cniOptions: Rule = {
  id: 'cni-options',
  code: 'invalid-machine-config',
  meaning: '`cluster.network.cni` has options of another CNI than the one it names.',
  fix: 'keep urls for "custom", and flannel for "flannel".',
  source: TALOS_VALIDATION,
  only: 'controlplane',
  find({ legacy }) {
    const cni = at(legacy, 'cluster.network.cni');
    const name = textOf(at(cni, 'name'));
    const owners = { urls: 'custom', 'flannel.extraArgs': 'flannel', 'flannel.kubeNetworkPoliciesEnabled': 'flannel' };
    return Object.entries(owners).map(
      ([path, owner]) =>
        name !== undefined &&
        name !== owner &&
        isSet(at(cni, path)) &&
        `has cluster.network.cni.${path} for a CNI other than ${owner}`,
    );
  },
  examples: {
    fails: [{ role: 'controlplane', patches: ['cluster: {network: {cni: {name: none, urls: ["https://a"]}}}'] }],
    passes: [{ role: 'controlplane', patches: ['cluster: {network: {cni: {name: custom, urls: ["https://a"]}}}'] }],
  },
};
