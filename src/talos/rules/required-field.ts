import { badValues, TALOS_TYPES, type Rule } from '../validation/rule.js';

export const requiredField: Rule = {
  code: 'invalid-machine-config',
  meaning: 'A field that Talos requires is missing or empty.',
  fix: 'give it a value.',
  source: TALOS_TYPES,
  find: badValues('required-field'),
};
