import { getIn, listAt, stringAt, type Json, type JsonObject, type Path } from '../lib/json.js';
import { isClusterApiGroup } from '../lib/kube/groups.js';
import { isControlPlaneKind } from './kinds.js';
import { rolloutOf } from './rollout.js';
import {
  ANY_SIZE,
  autoscalerRange,
  isSizedByProvider,
  MACHINE_SPEC,
  normalVersion,
  ROLLOUT_AFTER,
} from './settings.js';
import { numberAt, timeAt } from './state.js';
import { labelOf, type Resource } from '../lib/kube/resource.js';
import type { Pool, PoolType } from './pool.js';

/** The part of an object that describes one pool. A Cluster's topology and a ClusterClass have several. */
export interface Section extends Partial<Omit<Pool, 'resource' | 'kind' | 'namespace' | 'name' | 'uses'>> {
  type: PoolType;
  /** Follows the object's name in the pool's. */
  suffix?: string;
  /** The references under these paths are the pool's. */
  roots: Path[];
}

const WORKER_TYPES: Record<string, PoolType> = {
  MachineDeployment: 'deployment',
  MachineSet: 'set',
  MachinePool: 'machine-pool',
};
const WORKER_LISTS = { machineDeployments: 'deployment', machinePools: 'machine-pool' } as const;
const CONTROL_PLANE_FIELDS = [
  'version',
  'controlPlaneConfig',
  'kubeadmConfigSpec',
  'k0sConfigSpec',
  'serverConfig',
  'agentConfig',
].map((key) => [key]);

const under = (base: Path, ...keys: string[]): Path[] => keys.map((key) => [...base, key]);

/** Each value by the last step of its path. An empty string is what Cluster API takes for none. */
function pick(from: Json | undefined, paths: readonly string[][]): JsonObject {
  const present = paths.flatMap((path): [string, Json][] => {
    const [key, value] = [String(path.at(-1)), getIn(from, ...path)];
    return value === undefined || value === '' ? [] : [[key, key === 'version' ? normalVersion(value) : value]];
  });
  return Object.fromEntries(present);
}

/** Beside a configRef, the Secret's name is Cluster API's to write. */
function machineFields(spec: Json | undefined): JsonObject {
  const secret = getIn(spec, 'bootstrap', 'configRef') ? [] : [['bootstrap', 'dataSecretName']];
  return pick(spec, [['version'], ['failureDomain'], ...secret]);
}

/** The settings of a MachineDeployment or a control plane, or of a topology's entry wrapped to look like one. */
function settingsOf(value: JsonObject): Pick<Pool, 'replicas' | 'range' | 'onDelete' | 'rolloutAfter'> {
  return {
    replicas: numberAt(value, 'spec', 'replicas'),
    range: autoscalerRange(getIn(value, 'metadata', 'annotations')),
    onDelete: rolloutOf(value).onDelete,
    rolloutAfter: Math.max(...ROLLOUT_AFTER.map((path) => timeAt(value, ...path))),
  };
}

function byName(list: readonly Json[], valueOf: (item: Json) => Json | undefined = (item) => item): JsonObject {
  return Object.fromEntries(list.map((item) => [stringAt(item, 'name') ?? '', valueOf(item) ?? null]));
}

/** The control plane bears the Cluster's own name. */
function topologySections(topology: Json): Section[] {
  const section = (type: PoolType, entry: Json, suffix?: string): Section => {
    const settings = settingsOf({ metadata: getIn(entry, 'metadata') ?? {}, spec: entry });
    const variables = [...listAt(topology, 'variables'), ...listAt(entry, 'variables', 'overrides')];
    return {
      ...settings,
      type,
      suffix,
      roots: [],
      // A topology leaves alone a size that it does not state.
      range: settings.range ?? (settings.replicas === undefined ? ANY_SIZE : undefined),
      fields: { ...pick(topology, [['version']]), ...pick(entry, [['failureDomain']]) },
      patchInputs: {
        class: getIn(topology, 'class') ?? getIn(topology, 'classRef', 'name') ?? null,
        workerClass: getIn(entry, 'class') ?? null,
        variables: byName(variables, (variable) => getIn(variable, 'value')),
      },
    };
  };
  const workers = Object.entries(WORKER_LISTS).flatMap(([list, type]) =>
    listAt(topology, 'workers', list).map((entry, index) =>
      section(type, entry, `${list}/${stringAt(entry, 'name') ?? index}`),
    ),
  );
  return [section('control-plane', getIn(topology, 'controlPlane') ?? {}), ...workers];
}

function classSections(value: JsonObject): Section[] {
  const defaultOf = (variable: Json): Json | undefined => getIn(variable, 'schema', 'openAPIV3Schema', 'default');
  const withDefaults = listAt(value, 'spec', 'variables').filter((variable) => defaultOf(variable) !== undefined);
  const patchInputs = {
    patches: byName(listAt(value, 'spec', 'patches'), (patch) =>
      pick(patch, [['enabledIf'], ['definitions'], ['external']]),
    ),
    defaults: byName(withDefaults, defaultOf),
  };
  const workers = Object.keys(WORKER_LISTS).flatMap((list) =>
    listAt(value, 'spec', 'workers', list).map((entry, index): Section => ({
      type: 'class',
      suffix: `${list}/${stringAt(entry, 'class') ?? index}`,
      roots: under(['spec', 'workers', list, index], 'template', 'bootstrap', 'infrastructure'),
      fields: pick(entry, [['failureDomain']]),
      patchInputs,
    })),
  );
  const roots = under(['spec', 'controlPlane'], 'ref', 'templateRef', 'machineInfrastructure');
  return [{ type: 'class', suffix: 'controlPlane', isControlPlane: true, roots, patchInputs }, ...workers];
}

export function sectionsOf(resource: Resource): Section[] {
  const { group, kind, value } = resource;
  if (!isClusterApiGroup(group)) return [];
  const type = Object.hasOwn(WORKER_TYPES, kind) ? WORKER_TYPES[kind] : undefined;
  if (type) {
    const fields = machineFields(getIn(value, ...MACHINE_SPEC));
    const size = isSizedByProvider(resource) && { replicas: undefined, range: ANY_SIZE };
    return [{ type, roots: [MACHINE_SPEC], fields, ...settingsOf(value), ...size }];
  }
  if (kind === 'Machine') {
    const isControlPlane = labelOf(resource, 'cluster.x-k8s.io/control-plane') !== undefined;
    return [{ type: 'machine', isControlPlane, roots: [['spec']], fields: machineFields(value.spec), replicas: 1 }];
  }
  if (isControlPlaneKind(kind)) {
    const roots = under(['spec'], 'infrastructureTemplate', 'infrastructureRef', 'machineTemplate');
    // A hosted control plane has no machines.
    if (kind !== 'TalosControlPlane' && !roots.some((path) => getIn(value, ...path))) return [];
    return [{ type: 'control-plane', roots, fields: pick(value.spec, CONTROL_PLANE_FIELDS), ...settingsOf(value) }];
  }
  const topology = kind === 'Cluster' && getIn(value, 'spec', 'topology');
  if (topology) return topologySections(topology);
  return kind === 'ClusterClass' ? classSections(value) : [];
}
