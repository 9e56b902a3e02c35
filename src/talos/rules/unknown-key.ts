import type { Rule } from '../validation/rule.js';

export const unknownKey: Rule = {
  id: 'unknown-key',
  code: 'invalid-machine-config',
  meaning: 'A key or a kind that Talos does not have, or not yet.',
  fix: 'correct its name, or remove it.',
  source: 'siderolabs/talos, pkg/machinery/config/configloader',
  // It is found while the config is built, so no finished config breaks it.
  find: () => [],
  examples: {
    fails: ['machine: {instal: {}}', '{apiVersion: v1alpha1, kind: LinkConf, name: e}'],
    passes: ['machine: {install: {}}'],
  },
};
