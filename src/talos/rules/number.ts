import { badValues, TALOS_TYPES, type Rule } from '../validation/rule.js';

export const number: Rule = {
  code: 'invalid-machine-config',
  meaning: 'A number, a port or a duration is out of range.',
  fix: 'correct it as the message says.',
  source: TALOS_TYPES,
  find: badValues('number'),
};
