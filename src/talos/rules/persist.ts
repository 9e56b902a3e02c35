import { TALOS_VALIDATION, type Rule } from '../validation/rule.js';

export const persist: Rule = {
  id: 'persist',
  code: 'invalid-machine-config',
  meaning: '`persist` is false.',
  fix: 'remove it.',
  source: TALOS_VALIDATION,
  find: ({ legacy }) => [
    legacy.persist === false && {
      says: 'has persist: false, which Talos no longer supports',
      patch: { persist: true },
    },
  ],
  examples: {
    fails: ['persist: false'],
    passes: ['persist: true'],
  },
};
