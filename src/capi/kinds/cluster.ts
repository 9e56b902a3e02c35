// Checked against Cluster API v1.14.0: exp/topology/desiredstate/desired_state.go, and the variables that patches can
// read in core/reconcilers/topology/cluster/patches/variables/variables.go.
import { getIn, listAt, objectAt, stringAt, type Json } from '../../lib/json.js';
import { CORE_GROUP } from '../../lib/kube/groups.js';
import type { Resource } from '../../lib/kube/resource.js';
import { withHealthCheck } from '../health-check.js';
import type { PoolEntry, PoolKind } from '../kind.js';
import { strategyOf } from '../rollout.js';
import { ANY_SIZE, rolloutAfterOf, sizeOf } from '../settings.js';
import { byName, classNamedBy, WORKER_LISTS } from '../topology.js';

function entryOf(resource: Resource, type: PoolEntry['type'], item: Json | undefined, suffix?: string): PoolEntry {
  const { topology, ...clusterSpec } = objectAt(resource.value, 'spec');
  // An item has its settings where a MachineDeployment has them in its spec.
  const asObject = { metadata: objectAt(item, 'metadata'), spec: objectAt(item) };
  const { replicas, range } = sizeOf(asObject);
  const { name = null, namespace } = classNamedBy(resource);
  const variables = [...listAt(topology, 'variables'), ...listAt(item, 'variables', 'overrides')];
  return {
    type,
    suffix,
    spec: {
      ...clusterSpec,
      ...objectAt(topology),
      ...withHealthCheck(item),
      version: getIn(topology, 'version') ?? null,
    },
    replicas,
    // A topology leaves alone a size that it does not state.
    range: range ?? (replicas === undefined ? ANY_SIZE : undefined),
    strategy: strategyOf(asObject, 'strategy', 'rollout.strategy'),
    rolloutAfter: rolloutAfterOf(asObject),
    patchInputs: {
      class: name,
      classNamespace: namespace === resource.namespace ? null : (namespace ?? null),
      workerClass: getIn(item, 'class') ?? null,
      variables: byName(variables, (variable) => getIn(variable, 'value')),
    },
  };
}

/** A Cluster has pools only if it has a topology. Its control plane bears the Cluster's own name. */
export const cluster: PoolKind = {
  kind: 'Cluster',
  group: CORE_GROUP,
  plural: 'clusters',
  category: 'cluster',
  versionPath: ['spec', 'topology', 'version'],
  read(resource) {
    const topology = getIn(resource.value, 'spec', 'topology');
    if (!topology) return [];
    const workers = WORKER_LISTS.flatMap(({ list, type }) =>
      listAt(topology, 'workers', list).map((item, index) =>
        entryOf(resource, type, item, `${list}/${stringAt(item, 'name') ?? index}`),
      ),
    );
    return [entryOf(resource, 'control-plane', getIn(topology, 'controlPlane')), ...workers];
  },
  templates: [],
  fields: {
    replace: ['version', 'failureDomain'],
    // A class's patches can copy the network into a template, and a bootstrap config holds the endpoint.
    mayReplace: ['clusterNetwork', 'controlPlaneEndpoint', 'failureDomains'],
    update: ['healthCheck'],
    harmless: [
      // `read` takes these as pools, settings and inputs of patches, which have effects of their own.
      ...['controlPlane', 'workers.machineDeployments', 'workers.machinePools', 'name'],
      ...['replicas', 'paused', 'strategy', 'rollout.strategy', 'rollout.after'],
      ...['class', 'classNamespace', 'classRef', 'variables'],
      'availabilityGates',
      // The topology controller writes these.
      'controlPlaneRef',
      'infrastructureRef',
      // v1beta1 accepts it on the topology, and does nothing with it.
      'rolloutAfter',
    ],
  },
  machines: 'topology',
};
