import { badValues, type Rule } from '../validation/rule.js';

export const expression: Rule = {
  code: 'invalid-machine-config',
  meaning: 'A CEL expression is malformed, or uses a name that it is not given.',
  fix: 'correct it as the message says.',
  source: 'siderolabs/talos, pkg/machinery/cel/celenv',
  find: badValues('expression'),
};
