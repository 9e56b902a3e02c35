import { containsUnknown } from '../unknown.js';
import { at, documentsOf, textOf } from '../validation/lookup.js';
import { TALOS_MACHINED, type Rule } from '../validation/rule.js';
import { portRangesOf } from '../validation/sections.js';

const EVERY_NODE = { apid: 50000, 'the kubelet': 10250 };
const CONTROL_PLANE = { trustd: 50001, 'the API server': 6443, etcd: 2380 };

export const firewall: Rule = {
  id: 'firewall',
  code: 'node-cannot-start',
  meaning: 'The firewall blocks by default, and no rule opens a port that the cluster needs.',
  fix: 'add a NetworkRuleConfig for it. If all traffic comes over KubeSpan or SideroLink, ignore this.',
  source: `${TALOS_MACHINED}/controllers/network/nftables_chain_config.go`,
  since: 6,
  find({ config, role }) {
    if (
      !documentsOf(config, 'NetworkDefaultActionConfig').some(
        ({ ingress }) => textOf(ingress)?.toLowerCase() === 'block',
      )
    )
      return [];
    const rules = documentsOf(config, 'NetworkRuleConfig');
    if (rules.some(({ portSelector }) => containsUnknown(portSelector))) return [];
    const open = rules
      .filter((each) => textOf(at(each, 'portSelector.protocol'))?.toLowerCase() === 'tcp')
      .flatMap(portRangesOf);
    const needed = Object.entries(role === 'controlplane' ? { ...EVERY_NODE, ...CONTROL_PLANE } : EVERY_NODE);
    const closed = needed.filter(([, port]) => !open.some(([low, high]) => low <= port && port <= high));
    return [
      closed.length > 0 && {
        says: `blocks ${closed.map(([name, port]) => `${name} (${port})`).join(', ')}`,
        isDoubtful: true,
      },
    ];
  },
  examples: {
    fails: [
      {
        patches: [
          '{apiVersion: v1alpha1, kind: NetworkDefaultActionConfig, ingress: block}',
          '{apiVersion: v1alpha1, kind: NetworkRuleConfig, name: r, portSelector: {ports: [50000], protocol: tcp}, ingress: [{subnet: 10.0.0.0/8}]}',
        ],
      },
    ],
    passes: [
      {
        patches: [
          '{apiVersion: v1alpha1, kind: NetworkDefaultActionConfig, ingress: block}',
          '{apiVersion: v1alpha1, kind: NetworkRuleConfig, name: r, portSelector: {ports: [10250, 50000-50001], protocol: tcp}, ingress: [{subnet: 10.0.0.0/8}]}',
        ],
      },
    ],
  },
};
