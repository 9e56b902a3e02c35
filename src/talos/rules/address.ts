import { badValues, TALOS_TYPES, type Rule } from '../validation/rule.js';

export const address: Rule = {
  code: 'invalid-machine-config',
  meaning: 'An IP address, a subnet, a MAC address or a host and port is malformed.',
  fix: 'correct it as the message says.',
  source: `${TALOS_TYPES}/network`,
  find: badValues('address'),
};
