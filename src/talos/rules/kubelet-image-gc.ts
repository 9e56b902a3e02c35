import { at, numberOf } from '../validation/lookup.js';
import { KUBELET_VALIDATION, type Rule } from '../validation/rule.js';
import { hasKubeletFlag, kubeletConfigs } from '../validation/sections.js';

export const kubeletImageGc: Rule = {
  id: 'kubelet-image-gc',
  code: 'node-cannot-start',
  meaning:
    "The kubelet's low threshold for collecting images is not below the high one. They are 80 and 85 unless set. It exits.",
  fix: 'set both, with the low one below the high one and neither above 100.',
  source: KUBELET_VALIDATION,
  find: (node) =>
    kubeletConfigs(node).map((setting) => {
      const low = numberOf(at(setting.value, 'imageGCLowThresholdPercent'), 80);
      const high = numberOf(at(setting.value, 'imageGCHighThresholdPercent'), 85);
      const isWrong =
        (low >= high || high > 100 || low < 0) &&
        !hasKubeletFlag(node, 'image-gc-low-threshold', 'image-gc-high-threshold');
      return (
        isWrong &&
        `has imageGCLowThresholdPercent (80 unless set) and imageGCHighThresholdPercent (85) out of order in ${setting.nameOf()}`
      );
    }),
  examples: {
    fails: ['machine: {kubelet: {extraConfig: {imageGCHighThresholdPercent: 70}}}'],
    passes: ['machine: {kubelet: {extraConfig: {imageGCHighThresholdPercent: 70, imageGCLowThresholdPercent: 50}}}'],
  },
};
