import { at, documentsOf, isSet, isUnset } from '../validation/lookup.js';
import { TALOS_VALIDATION, type Rule } from '../validation/rule.js';

export const discovery: Rule = {
  id: 'discovery',
  code: 'invalid-machine-config',
  meaning: "KubeSpan is on without discovery, or discovery without the cluster's id and secret.",
  fix: 'turn discovery on and give it cluster.id and cluster.secret, or turn off what needs them.',
  source: TALOS_VALIDATION,
  find({ config, legacy }) {
    const has = (kind: string): boolean => documentsOf(config, kind).length > 0;
    const isOn = at(legacy, 'cluster.discovery.enabled');
    const usesService =
      (isSet(isOn) && isUnset(at(legacy, 'cluster.discovery.registries.service.disabled'))) ||
      has('DiscoveryServiceConfig');
    const usesKubeSpan = [at(legacy, 'machine.network.kubespan'), ...documentsOf(config, 'KubeSpanConfig')].some(
      (each) => isSet(at(each, 'enabled')),
    );
    const lacksIdentity =
      !has('DiscoveryIdentityConfig') && ['cluster.id', 'cluster.secret'].some((path) => isUnset(at(legacy, path)));
    // Talos 1.13 does not look at discovery for a KubeSpanConfig. A KubeletConfig shows that the config is for 1.14.
    const isDoubtful = has('KubeSpanConfig') && !has('KubeletConfig');
    return [
      usesKubeSpan && isUnset(isOn) && !usesService && { says: 'has KubeSpan on and discovery off', isDoubtful },
      (usesService || usesKubeSpan) &&
        lacksIdentity && {
          says: 'lacks cluster.id or cluster.secret, which discovery needs',
          isDoubtful: isDoubtful && !usesService,
        },
    ];
  },
  examples: {
    fails: [{ patches: ['machine: {network: {kubespan: {enabled: true}}}', 'cluster: {discovery: {enabled: false}}'] }],
    passes: ['cluster: {discovery: {enabled: false}, id: {$patch: delete}}'],
  },
};
