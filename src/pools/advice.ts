import { unique } from '../base/collections.js';
import type { FieldChange } from './fields.js';

/** The keys that Cluster API copies from a Machine to its Node by default. */
const SYNCED = {
  nodeLabels: /^(node-role\.kubernetes\.io|([^/]+\.)?(node-restriction\.kubernetes\.io|node\.cluster\.x-k8s\.io))\//,
  nodeAnnotations: /^([^/]+\.)?node\.cluster\.x-k8s\.io\//,
};

function adviceFor(section: string, key: string): string {
  if (section !== 'nodeLabels' && section !== 'nodeAnnotations') {
    return `The taint ${key} could move to the MachineDeployment's spec.template.spec.taints and never roll again (Cluster API 1.12, with the MachineTaintPropagation gate on).`;
  }
  const noun = section === 'nodeLabels' ? 'label' : 'annotation';
  const home = `the MachineDeployment's spec.template.metadata.${noun}s`;
  return SYNCED[section].test(key)
    ? `The ${noun} ${key} could move to ${home} and never roll again; taking it out of the template rolls once.`
    : `The ${noun} ${key} would not reach the Node from ${home}, unless you rename it under node.cluster.x-k8s.io/ or list it in Cluster API's --additional-sync-machine-${noun}s.`;
}

/** What to say when a roll was hardly needed. */
export function adviceOn(changes: readonly FieldChange[], isWorkerPool: boolean): string[] {
  if (changes.length === 0) return [];
  const real = changes.filter(({ formattingOnly }) => !formattingOnly);
  if (real.length === 0) return ['Only comments or formatting inside a string changed. Undo that, and nothing rolls.'];
  const isNodeMetadata = ({ path }: FieldChange): boolean =>
    path[0] === 'machine' && /^node(Labels|Annotations|Taints)$/.test(String(path[1]));
  if (!isWorkerPool || !real.every(isNodeMetadata)) return [];
  const perKey = real.flatMap(({ path: [, section, key] }) =>
    key === undefined ? [] : [adviceFor(String(section), String(key))],
  );
  return ['Only node labels, annotations or taints changed.', ...unique(perKey)];
}
