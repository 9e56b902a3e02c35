import { at, hasRepeat, textsOf } from '../validation/lookup.js';
import type { Rule } from '../validation/rule.js';
import { podSecurityOf } from '../validation/sections.js';

export const repeatedExemption: Rule = {
  id: 'repeated-exemption',
  code: 'node-cannot-start',
  meaning:
    'A PodSecurity exemption is listed twice. Lists append, and the generated config already exempts kube-system. The API server exits.',
  fix: 'leave kube-system out of the patch, and give each entry once.',
  source: 'kubernetes/pod-security-admission, admission/api/validation/validation.go',
  only: 'controlplane',
  find: (node) =>
    podSecurityOf(node).flatMap(({ where, value }) =>
      ['namespaces', 'runtimeClasses', 'usernames'].map(
        (list) =>
          hasRepeat(textsOf(at(value, `configuration.exemptions.${list}`))) &&
          `repeats an entry of the exempt ${list} in ${where}`,
      ),
    ),
  examples: {
    fails: [
      {
        role: 'controlplane',
        patches: [
          'cluster: {apiServer: {admissionControl: [{name: PodSecurity, configuration: {exemptions: {namespaces: [kube-system, a]}}}]}}',
        ],
      },
      {
        role: 'controlplane',
        talosVersion: 'v1.14',
        patches: [
          '{apiVersion: v1alpha1, kind: KubeAdmissionControlConfig, name: PodSecurity, configuration: {exemptions: {namespaces: [kube-system]}}}',
        ],
      },
    ],
    passes: [
      {
        role: 'controlplane',
        patches: [
          'cluster: {apiServer: {admissionControl: [{name: PodSecurity, configuration: {exemptions: {namespaces: [a]}}}]}}',
        ],
      },
    ],
  },
};
