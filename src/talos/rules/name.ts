import { badValues, TALOS_TYPES, type Rule } from '../validation/rule.js';

export const name: Rule = {
  id: 'name',
  code: 'invalid-machine-config',
  meaning: 'A name has characters or a length that its field does not take.',
  fix: 'correct it as the message says.',
  source: TALOS_TYPES,
  find: badValues('name'),
  examples: {
    fails: ['{apiVersion: v1alpha1, kind: UserVolumeConfig, name: a_b, volumeType: directory}'],
    passes: ['{apiVersion: v1alpha1, kind: UserVolumeConfig, name: a-b, volumeType: directory}'],
  },
};
