import { keysOf } from '../validation/lookup.js';
import type { Rule } from '../validation/rule.js';
import { settingsAt } from '../validation/sections.js';
import { isReservedLabel } from '../values/labels.js';

export const workerReservedLabel: Rule = {
  id: 'worker-reserved-label',
  code: 'restricted-node-label',
  meaning: "A worker's config sets a label under kubernetes.io or k8s.io that its kubelet may not.",
  fix: "put it in the MachineDeployment's spec.template.metadata.labels, from where Cluster API sets node-role and node-restriction labels with no roll.",
  source: 'kubernetes/kubernetes, plugin/pkg/admission/noderestriction/admission.go',
  only: 'worker',
  find: (node) =>
    settingsAt(node, 'machine.nodeLabels', 'KubeNodeConfig', 'labels').flatMap((setting) =>
      keysOf(setting.value)
        .filter(isReservedLabel)
        .map(
          (key) =>
            `sets ${setting.nameOf(key)} on a worker, whose kubelet may not set it; its other labels are refused with it`,
        ),
    ),
  examples: {
    fails: ['machine: {nodeLabels: {a.k8s.io/b: c}}'],
    passes: ['machine: {nodeLabels: {a.node.kubernetes.io/b: c}}'],
  },
};
