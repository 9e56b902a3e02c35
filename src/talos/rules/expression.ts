import { badValues, type Rule } from '../validation/rule.js';

export const expression: Rule = {
  id: 'expression',
  code: 'invalid-machine-config',
  meaning: 'A CEL expression is malformed, or uses a name that it is not given.',
  fix: 'correct it as the message says.',
  source: 'siderolabs/talos, pkg/machinery/cel/celenv',
  find: badValues('expression'),
  examples: {
    fails: [
      "{apiVersion: v1alpha1, kind: UserVolumeConfig, name: v, provisioning: {diskSelector: {match: 'disk.size > 10 * GB'}, maxSize: 1GB}}",
      '{apiVersion: v1alpha1, kind: UserVolumeConfig, name: v, provisioning: {diskSelector: {match: \'disk.name == "sda"\'}, maxSize: 1GB}}',
    ],
    passes: [
      '{apiVersion: v1alpha1, kind: UserVolumeConfig, name: v, provisioning: {diskSelector: {match: \'disk.symlinks.exists(s, s.endsWith("=(")) && !(disk.model in ["a", "b"]) || disk.size >= 2u * TB\'}, maxSize: 1GB}}',
    ],
  },
};
