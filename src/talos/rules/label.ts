import { badValues, type Rule } from '../validation/rule.js';

export const label: Rule = {
  id: 'label',
  code: 'invalid-machine-config',
  meaning: "A node label, annotation or taint breaks Kubernetes's syntax.",
  fix: 'correct it as the message says.',
  source: 'siderolabs/talos, pkg/machinery/labels',
  find: badValues('label'),
  examples: {
    fails: [
      'machine: {nodeLabels: {rack: "${RACK}"}}',
      { role: 'controlplane', patches: ['machine: {nodeTaints: {a: "b:Never"}}'] },
    ],
    passes: ['machine: {nodeLabels: {a.example/rack: ""}}'],
  },
};
