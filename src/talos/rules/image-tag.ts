import { textOf } from '../validation/lookup.js';
import { TALOS_VALIDATION, type Rule } from '../validation/rule.js';
import { componentSettings } from '../validation/sections.js';

export const imageTag: Rule = {
  id: 'image-tag',
  code: 'node-cannot-start',
  meaning: 'The image of the kubelet or of a control plane component has no version tag. The node refuses the config.',
  fix: 'tag it with the Kubernetes version, such as :v1.34.1; a digest may follow.',
  source: TALOS_VALIDATION,
  since: 11,
  find: (node) =>
    componentSettings(node, 'image').map(
      (setting) =>
        setting.component !== 'etcd' &&
        !/:v\d+\.\d+/.test(textOf(setting.value) ?? ':v1.0') &&
        `has no version tag in ${setting.nameOf()}`,
    ),
  examples: {
    fails: ['machine: {kubelet: {image: "a.example/kubelet:latest"}}'],
    passes: ['machine: {kubelet: {image: "a.example/kubelet:v1.34.1-fat@sha256:00"}}'],
  },
};
