import { badValues, TALOS_TYPES, type Rule } from '../validation/rule.js';

export const encoding: Rule = {
  id: 'encoding',
  code: 'invalid-machine-config',
  meaning: 'A key or a certificate is not the base64 or the PEM text that its field takes.',
  fix: 'correct it as the message says.',
  source: TALOS_TYPES,
  find: badValues('encoding'),
  examples: {
    fails: ['machine: {ca: {crt: "${CA}"}}'],
    passes: ['machine: {ca: {crt: AAAA}}'],
  },
};
