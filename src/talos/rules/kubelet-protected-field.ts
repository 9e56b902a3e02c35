import { keysOf } from '../validation/lookup.js';
import type { Rule } from '../validation/rule.js';
import { kubeletConfigs } from '../validation/sections.js';

const PROTECTED = [
  'apiVersion',
  'authentication',
  'authorization',
  'cgroupRoot',
  'kind',
  'kubeletCgroups',
  'port',
  'protectKernelDefaults',
  'resolvConf',
  'rotateCertificates',
  'seccompDefault',
  'staticPodPath',
  'systemCgroups',
];

export const kubeletProtectedField: Rule = {
  id: 'kubelet-protected-field',
  code: 'invalid-machine-config',
  meaning: "The kubelet's config sets a field that Talos manages.",
  fix: 'remove the field.',
  source: 'siderolabs/talos, pkg/machinery/kubelet/kubelet.go',
  find: (node) =>
    kubeletConfigs(node).flatMap((setting) =>
      keysOf(setting.value)
        .filter((key) => PROTECTED.includes(key))
        .map((key) => `sets ${setting.nameOf(key)}, which Talos manages`),
    ),
  examples: {
    fails: ['machine: {kubelet: {extraConfig: {port: 1}}}'],
    passes: ['machine: {kubelet: {extraConfig: {readOnlyPort: 1}}}'],
  },
};
