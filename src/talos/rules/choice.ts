import { badValues, type Rule } from '../validation/rule.js';

export const choice: Rule = {
  code: 'invalid-machine-config',
  meaning: 'A value is none of those that its field takes.',
  fix: 'correct it as the message says.',
  source: 'siderolabs/talos, pkg/machinery/nethelpers',
  find: badValues('choice'),
};
