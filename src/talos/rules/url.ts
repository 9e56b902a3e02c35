import { badValues, TALOS_VALIDATION, type Rule } from '../validation/rule.js';

export const url: Rule = {
  id: 'url',
  code: 'invalid-machine-config',
  meaning: 'A URL is malformed, or has a scheme or a path that its field does not take.',
  fix: 'correct it as the message says.',
  source: TALOS_VALIDATION,
  find: badValues('url'),
  examples: {
    fails: ['cluster: {controlPlane: {endpoint: "api.example:6443"}}'],
    passes: ['cluster: {controlPlane: {endpoint: "https://[fd00::1]:6443"}}'],
  },
};
