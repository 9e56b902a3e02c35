import { TALOS_TYPES, type Rule } from '../validation/rule.js';
import { portRangesOf, typedSections } from '../validation/sections.js';

export const portRanges: Rule = {
  id: 'port-ranges',
  code: 'invalid-machine-config',
  meaning: 'The port ranges of a NetworkRuleConfig overlap, or one runs backwards.',
  fix: 'list each port once, and the lower end of a range first.',
  source: `${TALOS_TYPES}/network/port_range.go`,
  since: 6,
  find: (node) =>
    typedSections(node, 'NetworkRuleConfig').map(({ where, value }) => {
      const ranges = portRangesOf(value).sort(([left], [right]) => left - right);
      return (
        ranges.some(([low, high], index) => low > high || low <= (ranges[index - 1]?.[1] ?? -1)) &&
        `has ports that overlap or run backwards in ${where}`
      );
    }),
  examples: {
    fails: [
      '{apiVersion: v1alpha1, kind: NetworkRuleConfig, name: r, portSelector: {ports: [80, 70-90], protocol: tcp}, ingress: [{subnet: 10.0.0.0/8}]}',
    ],
    passes: [
      '{apiVersion: v1alpha1, kind: NetworkRuleConfig, name: r, portSelector: {ports: [80, 81-90], protocol: tcp}, ingress: [{subnet: 10.0.0.0/8}]}',
    ],
  },
};
