import { at, textOf } from '../validation/lookup.js';
import type { Rule } from '../validation/rule.js';
import { podSecurityOf } from '../validation/sections.js';

export const podSecurityLevel: Rule = {
  id: 'pod-security-level',
  code: 'node-cannot-start',
  meaning: 'A PodSecurity default is none of the three levels. The API server exits.',
  fix: 'write privileged, baseline or restricted.',
  source: 'kubernetes/pod-security-admission, admission/api/validation/validation.go',
  only: 'controlplane',
  find: (node) =>
    podSecurityOf(node).flatMap(({ where, value }) =>
      ['enforce', 'audit', 'warn'].map(
        (mode) =>
          !/^(|privileged|baseline|restricted)$/.test(textOf(at(value, `configuration.defaults.${mode}`)) ?? '') &&
          `has an unknown level for ${mode} in ${where}`,
      ),
    ),
  examples: {
    fails: [
      {
        role: 'controlplane',
        patches: [
          'cluster: {apiServer: {admissionControl: [{name: PodSecurity, configuration: {defaults: {enforce: none}}}]}}',
        ],
      },
    ],
    passes: [
      {
        role: 'controlplane',
        patches: [
          'cluster: {apiServer: {admissionControl: [{name: PodSecurity, configuration: {defaults: {enforce: privileged}}}]}}',
        ],
      },
    ],
  },
};
