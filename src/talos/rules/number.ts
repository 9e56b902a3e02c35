import { badValues, TALOS_TYPES, type Rule } from '../validation/rule.js';

export const number: Rule = {
  id: 'number',
  code: 'invalid-machine-config',
  meaning: 'A number, a port or a duration is out of range.',
  fix: 'correct it as the message says.',
  source: TALOS_TYPES,
  find: badValues('number'),
  examples: {
    fails: ['{apiVersion: v1alpha1, kind: WatchdogTimerConfig, device: a, timeout: 9s}'],
    passes: ['{apiVersion: v1alpha1, kind: WatchdogTimerConfig, device: a, timeout: 10s}'],
  },
};
