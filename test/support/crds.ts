import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { objectsOf } from './streams.js';

const CORE_KINDS = [
  'Cluster',
  'ClusterClass',
  'Machine',
  'MachineDeployment',
  'MachineHealthCheck',
  'MachinePool',
  'MachineSet',
];
const PROVIDER_KINDS = [
  ['bootstrap.cluster.x-k8s.io', 'v1alpha3', 'TalosConfigTemplate'],
  ['controlplane.cluster.x-k8s.io', 'v1alpha3', 'TalosControlPlane'],
  ['infrastructure.cluster.x-k8s.io', 'v1alpha3', 'MetalMachineTemplate'],
  ['infrastructure.cluster.x-k8s.io', 'v1alpha1', 'KubevirtMachineTemplate'],
];

export function smallCrd(group, version, kind) {
  const plural = kind.toLowerCase() + (kind.endsWith('s') ? 'es' : 's');
  const anything = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec: anything, status: anything } } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: version, served: true, storage: true, schema, subresources: { status: {} } }],
    },
  };
}

/** Each is cut down to its stored version: with no conversion webhook, the others would be served wrongly. */
function realCrds(folder) {
  return readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.yaml'))
    .map((name) => objectsOf(readFileSync(join(folder, name), 'utf8'))[0])
    .map((crd) => ({ ...crd, spec: { ...crd.spec, versions: crd.spec.versions.filter(({ storage }) => storage) } }));
}

/** The CRDs of one Cluster API layout: the real ones found under TALOS_HASH_CRDS, and small ones for the rest. */
export function crdsFor(layout) {
  const real = process.env.TALOS_HASH_CRDS ? realCrds(process.env.TALOS_HASH_CRDS) : [];
  return [...CORE_KINDS.map((kind) => ['cluster.x-k8s.io', layout, kind]), ...PROVIDER_KINDS].map(
    ([group, version, kind]) =>
      real.find(({ spec }) => spec.group === group && spec.names.kind === kind && spec.versions[0].name === version) ??
      smallCrd(group, version, kind),
  );
}
