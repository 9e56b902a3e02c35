import { groupBy } from '../lib/collections.js';
import { formatPath, startsWith, type Path } from '../lib/json.js';
import { inNamespace, keyInAnyNamespace } from '../lib/kube/identity.js';
import { findReferences } from '../lib/kube/references.js';
import type { Resource } from '../lib/kube/resource.js';
import { Clusters } from './clusters.js';
import type { Pool, TemplateUse } from './pool.js';
import { sectionsOf, type Section } from './sections.js';

/** The same in v1beta1 and v1beta2, so that moving between them is no change. */
function roleOf(path: Path): string {
  if (path.some((step) => /infrastructure/i.test(String(step)))) return 'infrastructureRef';
  return path.includes('bootstrap') ? 'configRef' : 'templateRef';
}

/**
 * Gives a function that reads the pools in one object. `surroundings` are where it finds their templates and their
 * Cluster, under their final names. An object of any other kind counts as a pool if it uses a template of ours.
 */
export function poolReader(
  surroundings: readonly Resource[],
  isOurTemplate: (resource: Resource) => boolean = () => false,
): (resource: Resource) => Pool[] {
  const byName = groupBy(surroundings, keyInAnyNamespace);
  const clusters = new Clusters(surroundings);

  return (resource) => {
    const { kind, namespace, name = '' } = resource;
    const poolOf = ({ suffix, ...section }: Omit<Section, 'roots'>, uses: TemplateUse[]): Pool => ({
      resource,
      kind,
      namespace,
      name: suffix ? `${name}/${suffix}` : name,
      isControlPlane: section.type === 'control-plane',
      cluster: clusters.nameFor(resource),
      fields: {},
      uses,
      patchInputs: {},
      replicas: undefined,
      range: undefined,
      pause: clusters.pauseOf(resource),
      onDelete: false,
      rolloutAfter: 0,
      ...section,
    });
    const references = findReferences(resource).map(({ group, kind, name, namespace, path }) => {
      const [template] = inNamespace(byName.get(keyInAnyNamespace({ kind, name })) ?? [], namespace);
      return { path, use: { group, kind, name, template } };
    });
    const known = sectionsOf(resource).map(({ roots, ...section }) => {
      const own = references.filter(({ path }) => roots.some((root) => startsWith(path, root)));
      return poolOf(
        section,
        own.map(({ path, use }) => ({ ...use, role: roleOf(path) })),
      );
    });
    if (known.length > 0 || isOurTemplate(resource) || kind === 'MachineHealthCheck') return known;
    const uses = references
      .filter(({ path, use: { template } }) => path[0] !== 'metadata' && template && isOurTemplate(template))
      .map(({ path, use }) => ({ ...use, role: formatPath(path) }));
    return uses.length > 0 ? [poolOf({ type: 'other' }, uses)] : [];
  };
}

/** Whether an object describes at least one pool. A Cluster without a topology does not. */
export const hasPools = (resource: Resource): boolean => sectionsOf(resource).length > 0;
