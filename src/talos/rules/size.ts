import { badValues, TALOS_TYPES, type Rule } from '../validation/rule.js';

export const size: Rule = {
  id: 'size',
  code: 'invalid-machine-config',
  meaning: 'A size is malformed.',
  fix: 'correct it as the message says.',
  source: `${TALOS_TYPES}/block/size.go`,
  find: badValues('size'),
  examples: {
    fails: [
      "{apiVersion: v1alpha1, kind: UserVolumeConfig, name: v, provisioning: {diskSelector: {match: '!system_disk'}, maxSize: -1GB}}",
    ],
    passes: [
      "{apiVersion: v1alpha1, kind: UserVolumeConfig, name: v, provisioning: {diskSelector: {match: '!system_disk'}, minSize: 1.5 GiB, maxSize: 50%}}",
      {
        talosVersion: 'v1.13',
        patches: [
          "{apiVersion: v1alpha1, kind: UserVolumeConfig, name: v, provisioning: {diskSelector: {match: '!system_disk'}, maxSize: -1GB}}",
        ],
      },
    ],
  },
};
