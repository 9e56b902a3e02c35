import { at, hasRepeat, itemsOf } from '../validation/lookup.js';
import { TALOS_VALIDATION, type Rule } from '../validation/rule.js';

export const repeatedEntry: Rule = {
  id: 'repeated-entry',
  code: 'invalid-machine-config',
  meaning: 'Two inline manifests have one name, or a system extension is listed twice.',
  fix: 'lists append, so give it in one patch only.',
  source: TALOS_VALIDATION,
  find: ({ legacy }) =>
    Object.entries({ 'cluster.inlineManifests': 'name', 'machine.install.extensions': 'image' }).map(
      ([list, key]) =>
        hasRepeat(itemsOf(at(legacy, list)).map((item) => at(item, key))) &&
        `has two entries with one ${key} in ${list}`,
    ),
  examples: {
    fails: [
      {
        patches: [
          'cluster: {inlineManifests: [{name: a, contents: a}]}',
          'cluster: {inlineManifests: [{name: a, contents: aa}]}',
        ],
      },
    ],
    passes: ['cluster: {inlineManifests: [{name: a, contents: a}]}'],
  },
};
