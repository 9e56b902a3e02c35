import { at, textOf } from '../lookup.js';
import { podSecurityOf } from '../parts.js';
import type { Rule } from '../rule.js';

export const podSecurityLevel: Rule = {
  code: 'node-cannot-start',
  meaning: 'A PodSecurity default is none of the three levels. The API server exits.',
  fix: 'write privileged, baseline or restricted.',
  source: 'kubernetes/pod-security-admission, admission/api/validation/validation.go',
  only: 'controlplane',
  find: (subject) =>
    podSecurityOf(subject).flatMap(({ where, value }) =>
      ['enforce', 'audit', 'warn'].map(
        (mode) =>
          !/^(|privileged|baseline|restricted)$/.test(textOf(at(value, `configuration.defaults.${mode}`)) ?? '') &&
          `has an unknown level for ${mode} in ${where}`,
      ),
    ),
};
