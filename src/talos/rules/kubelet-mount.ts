import { at, isUnset, recordsAt } from '../validation/lookup.js';
import { TALOS_MACHINED, type Rule } from '../validation/rule.js';

export const kubeletMount: Rule = {
  id: 'kubelet-mount',
  code: 'node-cannot-start',
  meaning: 'An extra mount of the kubelet has no source or no destination. Talos cannot start it.',
  fix: 'give it both.',
  source: `${TALOS_MACHINED}/system/services/kubelet.go`,
  find: ({ legacy }) =>
    recordsAt(legacy, 'machine.kubelet.extraMounts').flatMap(({ where, value }) =>
      ['source', 'destination'].map((key) => isUnset(at(value, key)) && `lacks ${where}.${key}`),
    ),
  examples: {
    fails: ['machine: {kubelet: {extraMounts: [{destination: /var/a}]}}'],
    passes: ['machine: {kubelet: {extraMounts: [{destination: /var/a, source: /var/a}]}}'],
  },
};
