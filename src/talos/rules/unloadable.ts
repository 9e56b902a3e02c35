import type { Rule } from '../validation/rule.js';

export const unloadable: Rule = {
  id: 'unloadable',
  code: 'invalid-machine-config',
  meaning:
    'Text that is not YAML, a value of the wrong type, a repeated document, or a spec from which no config can be made.',
  fix: 'correct it as the message says.',
  source: 'siderolabs/talos, pkg/machinery/config/configloader',
  // It is found while the config is built, so no finished config breaks it.
  find: () => [],
  examples: {
    fails: ['machine: {certSANs: a}'],
    passes: ['machine: {certSANs: [a]}'],
  },
};
