import { getIn } from '../../lib/json.js';
import { mayHaveUnknownChild } from '../unknown.js';
import { at, keysOf, textOf } from '../validation/lookup.js';
import type { Rule } from '../validation/rule.js';
import { hasKubeletFlag, kubeletConfigs } from '../validation/sections.js';

export const kubeletEviction: Rule = {
  id: 'kubelet-eviction',
  code: 'node-cannot-start',
  meaning: 'A soft eviction threshold has no grace period. The kubelet exits.',
  fix: 'add the same key to evictionSoftGracePeriod.',
  source: 'kubernetes/kubernetes, pkg/kubelet/eviction/helpers.go',
  find: (node) =>
    kubeletConfigs(node).flatMap((setting) => {
      const [soft, periods] = [at(setting.value, 'evictionSoft'), at(setting.value, 'evictionSoftGracePeriod')];
      if (mayHaveUnknownChild(periods) || hasKubeletFlag(node, 'eviction-soft', 'eviction-soft-grace-period'))
        return [];
      // These two values switch a threshold off.
      const inUse = keysOf(soft).filter((signal) => !/^(0|100)%$/.test(textOf(getIn(soft, signal)) ?? '0%'));
      return inUse.map(
        (signal) =>
          !keysOf(periods).includes(signal) && `has no grace period for ${setting.nameOf('evictionSoft', signal)}`,
      );
    }),
  examples: {
    fails: ['machine: {kubelet: {extraConfig: {evictionSoft: {memory.available: 1Gi}}}}'],
    passes: [
      'machine: {kubelet: {extraConfig: {evictionSoft: {memory.available: 1Gi}, evictionSoftGracePeriod: {memory.available: 1m}}}}',
    ],
  },
};
