import { at, isSet } from '../validation/lookup.js';
import type { Rule } from '../validation/rule.js';

export const workerTaints: Rule = {
  id: 'worker-taints',
  code: 'worker-node-taints',
  meaning: "A worker's config sets taints, which its kubelet may not. From 1.14 Talos registers the Node with them.",
  fix: "use machine.kubelet.extraConfig.registerWithTaints, or the MachineDeployment's taints.",
  source: 'kubernetes/kubernetes, plugin/pkg/admission/noderestriction/admission.go',
  only: 'worker',
  find: ({ legacy }) => [
    isSet(at(legacy, 'machine.nodeTaints')) &&
      'sets machine.nodeTaints on a worker, whose kubelet may not set them; its labels are refused with them',
  ],
  examples: {
    fails: ['machine: {nodeTaints: {a: "b:NoSchedule"}}'],
    passes: [
      { talosVersion: 'v1.14', patches: ['{apiVersion: v1alpha1, kind: KubeNodeConfig, taints: {a: "b:NoSchedule"}}'] },
    ],
  },
};
