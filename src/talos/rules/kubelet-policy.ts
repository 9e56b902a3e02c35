import { at, textOf } from '../validation/lookup.js';
import { KUBELET_VALIDATION, type Rule } from '../validation/rule.js';
import { kubeletConfigs } from '../validation/sections.js';

const POLICIES = {
  cpuManagerPolicy: ['none', 'static'],
  memoryManagerPolicy: ['None', 'Static'],
  topologyManagerPolicy: ['none', 'best-effort', 'restricted', 'single-numa-node'],
  topologyManagerScope: ['container', 'pod'],
};

export const kubeletPolicy: Rule = {
  id: 'kubelet-policy',
  code: 'node-cannot-start',
  meaning: "The kubelet's config names a policy that does not exist. It exits.",
  fix: 'correct it as the message says.',
  source: KUBELET_VALIDATION,
  find: (node) =>
    kubeletConfigs(node).flatMap((setting) =>
      Object.entries(POLICIES).map(([path, names]) => {
        const name = textOf(at(setting.value, path));
        return (
          Boolean(name) &&
          !names.includes(name as string) &&
          `has a wrong value at ${setting.nameOf(path)}: it must be one of ${names.join(', ')}`
        );
      }),
    ),
  examples: {
    fails: ['machine: {kubelet: {extraConfig: {cpuManagerPolicy: Static}}}'],
    passes: ['machine: {kubelet: {extraConfig: {cpuManagerPolicy: static}}}'],
  },
};
