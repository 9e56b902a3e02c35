// Checked against Cluster API v1.14.0: exp/topology/desiredstate/desired_state.go, and
// core/reconcilers/topology/cluster/patches/engine.go.
import { getIn, listAt, objectAt, stringAt, walk, type Json, type JsonObject } from '../../lib/json.js';
import { CORE_GROUP } from '../../lib/kube/groups.js';
import { sortFields, type FieldLists } from '../fields.js';
import { withHealthCheck } from '../health-check.js';
import type { PoolEntry, PoolKind } from '../kind.js';
import { byName, WORKER_LISTS } from '../topology.js';

const PATCH_FIELDS: FieldLists = {
  replace: [],
  harmless: ['name', 'description'],
  moved: {
    'external.generateExtension': 'external.generatePatchesExtension',
    'external.validateExtension': 'external.validateTopologyExtension',
  },
};

/** The defaults of the variables by name, and of their parts by path: `proxy.properties.port`. */
function defaultsOf(variables: readonly Json[]): JsonObject {
  const defaults: [string, Json][] = [];
  for (const variable of variables) {
    walk(objectAt(variable, 'schema', 'openAPIV3Schema'), (value, path) => {
      if (path.at(-1) === 'default')
        defaults.push([[stringAt(variable, 'name'), ...path.slice(0, -1)].join('.'), value]);
    });
  }
  return Object.fromEntries(defaults);
}

/** Each part of a class stands for that part of every Cluster of the class. */
export const clusterClass: PoolKind = {
  kind: 'ClusterClass',
  group: CORE_GROUP,
  plural: 'clusterclasses',
  category: 'class',
  read({ value }) {
    const patches = listAt(value, 'spec', 'patches');
    const patchInputs = {
      patches: byName(patches, (patch) => sortFields(patch, PATCH_FIELDS, []).uncertainFields),
      patchOrder: patches.map((patch) => stringAt(patch, 'name')).join(', '),
      defaults: defaultsOf(listAt(value, 'spec', 'variables')),
    };
    const entryOf = (suffix: string, part: Json | undefined): PoolEntry => ({
      type: 'class',
      suffix,
      // The class's own `infrastructure` is the cluster's, which has no machines and is updated in place.
      spec: { ...objectAt(value, 'spec'), infrastructure: null, ...withHealthCheck(part) },
      patchInputs,
    });
    const workers = WORKER_LISTS.flatMap(({ list }) =>
      listAt(value, 'spec', 'workers', list).map((part, index) =>
        entryOf(`${list}/${stringAt(part, 'class') ?? index}`, part),
      ),
    );
    return [{ ...entryOf('controlPlane', getIn(value, 'spec', 'controlPlane')), isControlPlane: true }, ...workers];
  },
  templates: [
    ...['ref', 'machineInfrastructure.ref', 'template.bootstrap.ref', 'template.infrastructure.ref'],
    ...['templateRef', 'machineInfrastructure.templateRef', 'bootstrap.templateRef', 'infrastructure.templateRef'],
  ],
  fields: {
    replace: ['failureDomain'],
    mayReplace: ['failureDomains'],
    update: ['healthCheck'],
    harmless: [
      // `read` takes these as pools and inputs of patches, which have effects of their own.
      ...['controlPlane', 'workers.machineDeployments', 'workers.machinePools', 'class', 'patches', 'variables'],
      ...['strategy', 'rollout.strategy'],
      ...['namingStrategy', 'naming', 'infrastructureNamingStrategy', 'availabilityGates'],
      // These choose the steps of an upgrade that a Cluster asks for.
      ...['kubernetesVersions', 'upgrade'],
    ],
  },
  machines: 'none',
};
