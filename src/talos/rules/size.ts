import { badValues, TALOS_TYPES, type Rule } from '../validation/rule.js';

export const size: Rule = {
  code: 'invalid-machine-config',
  meaning: 'A size is malformed.',
  fix: 'correct it as the message says.',
  source: `${TALOS_TYPES}/block/size.go`,
  find: badValues('size'),
};
