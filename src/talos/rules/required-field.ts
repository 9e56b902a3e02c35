import { badValues, TALOS_TYPES, type Rule } from '../validation/rule.js';

export const requiredField: Rule = {
  id: 'required-field',
  code: 'invalid-machine-config',
  meaning: 'A field that Talos requires is missing or empty.',
  fix: 'give it a value.',
  source: TALOS_TYPES,
  find: badValues('required-field'),
  examples: {
    fails: [
      {
        patches: [
          '{apiVersion: v1alpha1, kind: BondConfig, name: e, links: [f]}',
          '{apiVersion: v1alpha1, kind: DHCPv4Config, name: e}',
        ],
      },
    ],
    passes: [
      {
        patches: [
          '{apiVersion: v1alpha1, kind: BondConfig, name: e, links: [f], bondMode: broadcast}',
          '{apiVersion: v1alpha1, kind: DHCPv4Config, name: e}',
        ],
      },
    ],
  },
};
