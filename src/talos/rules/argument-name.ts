import { keysOf } from '../validation/lookup.js';
import type { Rule } from '../validation/rule.js';
import { componentSettings } from '../validation/sections.js';

export const argumentName: Rule = {
  id: 'argument-name',
  code: 'node-cannot-start',
  meaning: 'A key of `extraArgs` starts with a dash, or has a capital or a space, so it is no flag. The program exits.',
  fix: 'write it as node-labels is written: Talos adds the dashes.',
  source: 'siderolabs/talos, pkg/argsbuilder',
  find: (node) =>
    componentSettings(node, 'extraArgs').flatMap((setting) =>
      keysOf(setting.value).map(
        (flag) => /^-|^[^=]*[A-Z\s]/.test(flag) && `has ${setting.nameOf(flag)}, which is not the name of a flag`,
      ),
    ),
  examples: {
    fails: ['machine: {kubelet: {extraArgs: {--max-pods: "9"}}}'],
    passes: ['machine: {kubelet: {extraArgs: {max_pods: "9"}}}'],
  },
};
