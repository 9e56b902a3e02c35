import { getIn } from '../../lib/json.js';
import { at, keysOf, textOf } from '../lookup.js';
import { hasKubeletFlag, kubeletConfigs } from '../parts.js';
import type { Rule } from '../rule.js';
import { mayHoldMore } from '../unknown.js';

export const kubeletEviction: Rule = {
  code: 'node-cannot-start',
  meaning: 'A soft eviction threshold has no grace period. The kubelet exits.',
  fix: 'add the same key to evictionSoftGracePeriod.',
  source: 'kubernetes/kubernetes, pkg/kubelet/eviction/helpers.go',
  find: (subject) =>
    kubeletConfigs(subject).flatMap((setting) => {
      const [soft, periods] = [at(setting.value, 'evictionSoft'), at(setting.value, 'evictionSoftGracePeriod')];
      if (mayHoldMore(periods) || hasKubeletFlag(subject, 'eviction-soft', 'eviction-soft-grace-period')) return [];
      // These two values switch a threshold off.
      const inUse = keysOf(soft).filter((signal) => !/^(0|100)%$/.test(textOf(getIn(soft, signal)) ?? '0%'));
      return inUse.map(
        (signal) =>
          !keysOf(periods).includes(signal) && `has no grace period for ${setting.nameOf('evictionSoft', signal)}`,
      );
    }),
};
