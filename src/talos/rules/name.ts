import { badValues, TALOS_TYPES, type Rule } from '../validation/rule.js';

export const name: Rule = {
  code: 'invalid-machine-config',
  meaning: 'A name has characters or a length that its field does not take.',
  fix: 'correct it as the message says.',
  source: TALOS_TYPES,
  find: badValues('name'),
};
