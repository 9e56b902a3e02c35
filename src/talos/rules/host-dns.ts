import { at, isSet, isUnset } from '../validation/lookup.js';
import { TALOS_VALIDATION, type Rule } from '../validation/rule.js';
import { settingsAt } from '../validation/sections.js';

export const hostDns: Rule = {
  id: 'host-dns',
  code: 'invalid-machine-config',
  meaning: 'Host DNS is off, while something that needs it is on.',
  fix: 'turn enabled on, or the other off.',
  source: TALOS_VALIDATION,
  since: 13,
  find: (node) =>
    settingsAt(node, 'machine.features.hostDNS', 'ResolverConfig', 'hostDNS').flatMap((setting) => {
      const dependents =
        setting.document === node.legacy ? ['forwardKubeDNSToHost'] : ['forwardKubeDNSToHost', 'resolveMemberNames'];
      return dependents.map(
        (key) =>
          isUnset(at(setting.value, 'enabled')) &&
          isSet(at(setting.value, key)) &&
          `has ${setting.nameOf(key)} on, and host DNS off`,
      );
    }),
  examples: {
    fails: [
      { talosVersion: 'v1.13', patches: ['machine: {features: {hostDNS: {enabled: false}}}'] },
      { talosVersion: 'v1.14', patches: ['{apiVersion: v1alpha1, kind: ResolverConfig, hostDNS: {enabled: false}}'] },
    ],
    passes: ['machine: {features: {hostDNS: {enabled: false}}}'],
  },
};
