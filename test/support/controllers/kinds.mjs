import { pathOf, pluralOf } from '../servers/api.mjs';
import { CORE } from './objects.mjs';

const CORE_KINDS = ['Cluster', 'MachineDeployment', 'MachineSet', 'Machine', 'MachinePool'];
const PROVIDER_KINDS = {
  [`bootstrap.${CORE}/v1alpha3`]: ['TalosConfigTemplate', 'TalosConfig'],
  [`controlplane.${CORE}/v1alpha3`]: ['TalosControlPlane', 'HostedControlPlane', 'HostedControlPlaneTemplate'],
  [`infrastructure.${CORE}/v1alpha3`]: [
    'MetalMachineTemplate',
    'MetalMachine',
    'MetalMachinePool',
    'MetalCluster',
    'MetalClusterTemplate',
  ],
  [`infrastructure.${CORE}/v1alpha1`]: ['KubevirtMachineTemplate', 'KubevirtMachine'],
};
const providerTypes = Object.entries(PROVIDER_KINDS).flatMap(([version, kinds]) =>
  kinds.map((kind) => [kind, version]),
);

/** Gives the server each provider's kind that it lacks, and for the real manager the label by which it knows them. */
export function installProviderKinds(api, isReal) {
  const anything = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec: anything, status: anything } } };
  const install = ([kind, apiVersion]) => {
    const [group, name] = apiVersion.split('/');
    const labels = isReal ? { [`${CORE}/v1beta1`]: name } : {};
    const versions = [{ name, served: true, storage: true, schema, subresources: { status: {} } }];
    const definition = {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: `${pluralOf(kind)}.${group}`, labels },
      spec: { group, scope: 'Namespaced', names: { kind, plural: pluralOf(kind) }, versions },
    };
    return api.call('PATCH', pathOf(definition), { metadata: { labels } }).catch(() => api.put(definition));
  };
  return Promise.all(providerTypes.map(install));
}

/** The apiVersion of each kind that the controllers watch. */
export function watchedTypes(layout) {
  const core = CORE_KINDS.map((kind) => [kind, `${CORE}/${layout}`]);
  const builtIn = { Namespace: 'v1', Node: 'v1', Pod: 'v1', PodDisruptionBudget: 'policy/v1' };
  return { ...builtIn, ...Object.fromEntries([...core, ...providerTypes]) };
}
