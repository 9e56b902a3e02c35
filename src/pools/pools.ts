import { groupBy } from '../base/collections.js';
import {
  formatPath,
  getIn,
  listAt,
  startsWith,
  stringAt,
  type Json,
  type JsonObject,
  type Path,
} from '../base/json.js';
import { isClusterApiGroup, WORKER_KINDS } from '../capi/kinds.js';
import { inNamespace } from '../kube/identity.js';
import { findReferences } from '../kube/references.js';
import type { Resource } from '../kube/resource.js';

export interface TemplateUse {
  /** What it is to the pool, such as `configRef`. */
  role: string;
  kind: string;
  name: string;
  /** Undefined when the template is not among the objects. */
  template: Resource | undefined;
}

/** A group of machines, reduced to what replaces them when it changes. */
export interface Pool {
  resource: Resource;
  kind: string;
  namespace: string | undefined;
  name: string;
  fields: JsonObject;
  uses: TemplateUse[];
}

const MACHINE_SPEC = ['spec', 'template', 'spec'];
const MACHINE_FIELDS = [['version'], ['failureDomain'], ['bootstrap', 'dataSecretName']].map((path) => [
  ...MACHINE_SPEC,
  ...path,
]);
const ROLL_REQUESTS = [
  ['spec', 'rolloutAfter'],
  ['spec', 'rollout', 'after'],
];
const CONTROL_PLANE_FIELDS = [
  'version',
  'controlPlaneConfig',
  'kubeadmConfigSpec',
  'k0sConfigSpec',
  'serverConfig',
  'agentConfig',
].map((key) => ['spec', key]);

/** A part of an object that stands for one pool. */
interface Section {
  suffix?: string;
  roots: Path[];
  fields: Path[];
}

function sectionsOf({ group, kind, value }: Resource): Section[] {
  if (!isClusterApiGroup(group)) return [];
  if (WORKER_KINDS.includes(kind)) return [{ roots: [MACHINE_SPEC], fields: [...MACHINE_FIELDS, ...ROLL_REQUESTS] }];
  if (kind.endsWith('ControlPlane')) {
    const roots = ['infrastructureTemplate', 'infrastructureRef', 'machineTemplate'].map((key) => ['spec', key]);
    // A hosted control plane has no machines.
    const hasMachines = kind === 'TalosControlPlane' || roots.some((path) => getIn(value, ...path));
    return hasMachines ? [{ roots, fields: [...CONTROL_PLANE_FIELDS, ...ROLL_REQUESTS] }] : [];
  }
  if (kind === 'Cluster' && getIn(value, 'spec', 'topology'))
    return [{ roots: [], fields: [['spec', 'topology', 'version']] }];
  if (kind !== 'ClusterClass') return [];
  const under = (base: Path, keys: string[]): Path[] => keys.map((key) => [...base, key]);
  const workers = ['machineDeployments', 'machinePools'].flatMap((list) =>
    listAt(value, 'spec', 'workers', list).map((entry, index) => ({
      suffix: `${list}/${stringAt(entry, 'class') ?? index}`,
      roots: under(['spec', 'workers', list, index], ['template', 'bootstrap', 'infrastructure']),
      fields: [],
    })),
  );
  const controlPlane = under(['spec', 'controlPlane'], ['ref', 'templateRef', 'machineInfrastructure']);
  return [{ suffix: 'controlPlane', roots: controlPlane, fields: [] }, ...workers];
}

/** The same in v1beta1 and v1beta2, so that moving between them is no change. */
function roleOf(path: Path): string {
  if (path.some((step) => /infrastructure/i.test(String(step)))) return 'infrastructureRef';
  return path.includes('bootstrap') ? 'configRef' : 'templateRef';
}

/** The pools among objects that bear their final names. Any other object that uses one of `templates` counts as a pool too. */
export function poolsOf(resources: readonly Resource[], isTemplate: (resource: Resource) => boolean): Pool[] {
  const byName = groupBy(resources, ({ kind, name }) => `${kind}/${name}`);
  return resources.flatMap((resource) => {
    const references = findReferences(resource).map(({ kind, name, namespace, path }) => {
      const [template] = inNamespace(byName.get(`${kind}/${name}`) ?? [], namespace);
      return { kind, name, template, path };
    });
    const { kind, namespace, name = '' } = resource;
    const known = sectionsOf(resource).map(({ suffix, roots, fields }): Pool => {
      const present = fields.flatMap((path): [string, Json][] => {
        const value = getIn(resource.value, ...path);
        return value === undefined ? [] : [[String(path.at(-1)), value]];
      });
      const uses = references
        .filter(({ path }) => roots.some((root) => startsWith(path, root)))
        .map((use) => ({ ...use, role: roleOf(use.path) }));
      return {
        resource,
        kind,
        namespace,
        name: suffix ? `${name}/${suffix}` : name,
        fields: Object.fromEntries(present),
        uses,
      };
    });
    if (known.length > 0 || isTemplate(resource) || kind === 'MachineHealthCheck') return known;
    const uses = references
      .filter(({ template }) => template && isTemplate(template))
      .map((use) => ({ ...use, role: formatPath(use.path) }));
    return uses.length > 0 ? [{ resource, kind, namespace, name, fields: {}, uses }] : [];
  });
}
