import { unique } from '../../base/collections.js';
import { UsageError } from '../../base/errors.js';
import { isClusterApiGroup } from '../../capi/kinds.js';
import { CURRENT_RECORDS, releasesIn } from '../../helm/records.js';
import { describe } from '../../kube/identity.js';
import type { Resource } from '../../kube/resource.js';
import { isManagedTemplate, type Survey } from '../../pools/prune/judge.js';
import { ownerOf } from '../../pools/prune/releases.js';
import { configMapsOf, isWorkload } from '../../pools/prune/uses.js';
import { ALL_NAMESPACES, failedAs, type ApiType, type Cluster, type Listing, type Scope } from '../../ports/cluster.js';
import type { Clock } from '../../ports/system.js';
import type { Access, Removal } from './sweep.js';

function required(types: readonly ApiType[], ...names: string[]): ApiType[] {
  return names.map((name) => {
    const type = types.find((each) => each.name === name);
    if (!type) throw new UsageError(`the cluster does not serve ${name}, so prune cannot tell what is in use`);
    return type;
  });
}

/** All of `scope`, and as much of the other namespaces as this account may see. */
async function listWidely(cluster: Cluster, types: readonly ApiType[], scope: Scope): Promise<Listing> {
  if (scope === ALL_NAMESPACES) return { objects: await cluster.list(types, scope), everywhere: true };
  const seen = await cluster.listPermitted(types);
  if (seen.everywhere) return seen;
  const others = seen.objects.filter(({ namespace }) => namespace !== scope);
  return { objects: [...others, ...(await cluster.list(types, scope))], everywhere: false };
}

/** ConfigMaps can be large, so they are listed no more widely than the Jobs call for. */
async function listScripts(
  cluster: Cluster,
  types: readonly ApiType[],
  scope: Scope,
  objects: readonly Resource[],
): Promise<Listing> {
  const readers = objects.filter((each) => isWorkload(each) && configMapsOf(each).length > 0);
  const configMaps = required(types, 'configmaps');
  if (readers.some(({ namespace }) => namespace !== scope)) return listWidely(cluster, configMaps, scope);
  return { objects: readers.length > 0 ? await cluster.list(configMaps, scope) : [], everywhere: true };
}

async function survey(cluster: Cluster, types: readonly ApiType[], scope: Scope): Promise<Survey> {
  required(types, 'machinedeployments.cluster.x-k8s.io', 'machinesets.cluster.x-k8s.io');
  const users = [
    ...types.filter(({ group }) => isClusterApiGroup(group)),
    ...required(types, 'jobs.batch', 'cronjobs.batch'),
  ];
  const { objects, everywhere } = await listWidely(cluster, users, scope);
  const templates = objects.filter(
    (each) => isManagedTemplate(each) && (scope === ALL_NAMESPACES || each.namespace === scope),
  );
  const scripts = await listScripts(cluster, types, scope, objects);

  // Releases come last: Helm records a revision before it applies anything, so no upgrade slips between two listings.
  const homes: Scope[] =
    scope === ALL_NAMESPACES ? [scope] : unique([scope, ...templates.map((each) => ownerOf(each)?.namespace ?? scope)]);
  const stores = required(types, 'secrets', 'configmaps');
  const records = await Promise.all(homes.map((home) => cluster.list(stores, home, { selector: CURRENT_RECORDS })));
  return {
    templates,
    objects: [...objects, ...scripts.objects],
    releases: releasesIn(records.flat()),
    sawAllNamespaces: everywhere && scripts.everywhere,
  };
}

async function remove(cluster: Cluster, types: readonly ApiType[], template: Resource): Promise<Removal> {
  const type = types.find(({ group, kind }) => group === template.group && kind === template.kind);
  if (!type) throw new UsageError(`cannot identify ${describe(template)} to delete it`);
  try {
    await cluster.remove(type, template);
    return 'deleted';
  } catch (error) {
    if (failedAs('conflict', error)) return 'changed';
    if (failedAs('not-found', error)) return 'gone';
    throw error;
  }
}

export function accessTo(cluster: Cluster, scope: Scope, clock: Clock): Access {
  let types: ApiType[] = [];
  return {
    survey: async () => survey(cluster, (types = await cluster.types()), scope),
    remove: (template) => remove(cluster, types, template),
    now: () => clock.now(),
  };
}
