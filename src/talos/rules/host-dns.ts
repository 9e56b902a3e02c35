import { at, isSet, isUnset } from '../lookup.js';
import { settingsAt } from '../parts.js';
import { TALOS_VALIDATION, type Rule } from '../rule.js';

export const hostDns: Rule = {
  code: 'invalid-machine-config',
  meaning: 'Host DNS is off, while something that needs it is on.',
  fix: 'turn enabled on, or the other off.',
  source: TALOS_VALIDATION,
  since: 13,
  find: (subject) =>
    settingsAt(subject, 'machine.features.hostDNS', 'ResolverConfig', 'hostDNS').flatMap((setting) => {
      const dependents =
        setting.document === subject.legacy ? ['forwardKubeDNSToHost'] : ['forwardKubeDNSToHost', 'resolveMemberNames'];
      return dependents.map(
        (key) =>
          isUnset(at(setting.value, 'enabled')) &&
          isSet(at(setting.value, key)) &&
          `has ${setting.nameOf(key)} on, and host DNS off`,
      );
    }),
};
