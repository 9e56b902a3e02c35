import { enumeration, formatted, PREFIX } from '../schema/formats.js';
import { embedded, list, NAMED, replaced } from '../schema/shape.js';
import type { TalosVersion } from '../version.js';

const PORTS = formatted(
  'number',
  'a port or a range such as 2379-2380',
  (text) => /^\d+(-\d+)?$/.test(text) && text.split('-').every((port) => Number(port) <= 65535),
);

export const V1_6: TalosVersion = {
  minor: 6,
  providerReleases: ['0.6.3', '0.6.4'],

  newKinds: {
    network: {
      NetworkDefaultActionConfig: { fields: () => ({ ingress: enumeration('accept block') }) },
      NetworkRuleConfig: {
        fields: () => ({
          ...NAMED,
          'portSelector!': embedded({
            'ports!*': replaced(list({ ...PORTS, type: 'any' })),
            'protocol!': { ...enumeration('tcp udp icmp icmpv6'), optional: false },
          }),
          'ingress!': replaced(list(embedded({ 'subnet* except': PREFIX }))),
        }),
      },
    },
  },

  generatedConfig: () => ({ set: { 'machine.features.kubePrism': { enabled: true, port: 7445 } } }),
};
