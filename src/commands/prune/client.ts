import { machineDeployment } from '../../capi/kinds/machine-deployment.js';
import { machineSet } from '../../capi/kinds/machine-set.js';
import { unique } from '../../lib/collections.js';
import { UsageError } from '../../lib/errors.js';
import { entriesAt } from '../../lib/json.js';
import { isClusterApiGroup } from '../../lib/kube/groups.js';
import { releasesIn } from '../../system/helm/records.js';
import { describe } from '../../lib/kube/identity.js';
import type { Resource } from '../../lib/kube/resource.js';
import { helmReleaseOf } from '../../release/owner.js';
import { configMapsOf, isWorkload } from '../../release/job-uses.js';
import { obstacleOf } from '../../release/previous.js';
import { isManagedTemplate, type Inventory } from './decide.js';
import {
  ALL_NAMESPACES,
  failedAs,
  type ApiType,
  type Cluster,
  type Listing,
  type Scope,
} from '../../system/kubectl/cluster.js';
import type { Clock } from '../../system/clock.js';
import type { Say } from '../../system/terminal.js';
import { listRecords } from '../../release/live.js';
import type { TemplateClient, Removal } from './delete.js';

export interface PruneSystem {
  cluster: Cluster;
  clock: Clock;
  say: Say;
}

const RESTORED_METADATA = ['name', 'namespace', 'labels', 'annotations', 'ownerReferences'];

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

async function listInventory(
  cluster: Cluster,
  types: readonly ApiType[],
  scope: Scope,
  deleted: readonly Resource[],
): Promise<Inventory> {
  required(types, ...[machineDeployment, machineSet].map(({ plural, group }) => `${plural}.${group}`));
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
  const releaseNamespaces: Scope[] =
    scope === ALL_NAMESPACES
      ? [scope]
      : unique([scope, ...[...templates, ...deleted].map((each) => helmReleaseOf(each)?.namespace ?? scope)]);
  return {
    templates,
    objects: [...objects, ...scripts.objects],
    releases: releasesIn(await listRecords(cluster, releaseNamespaces)),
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

/** Creates a deleted template again with its labels, annotations and owners, so that it is taken for the same template as before. */
async function restore(cluster: Cluster, template: Resource): Promise<void> {
  const obstacle = obstacleOf(template);
  if (obstacle) throw new UsageError(obstacle);
  const { apiVersion = null, kind = null, spec = {} } = template.value;
  const metadata = Object.fromEntries(
    entriesAt(template.value, 'metadata').filter(([key]) => RESTORED_METADATA.includes(key)),
  );
  try {
    await cluster.create({ apiVersion, kind, metadata, spec }, 'creating it');
  } catch (error) {
    if (!failedAs('conflict', error)) throw error;
  }
}

export function templateClient(scope: Scope, { cluster, clock, say }: PruneSystem): TemplateClient {
  let types: ApiType[] = [];
  return {
    listInventory: async (deleted) => listInventory(cluster, (types = await cluster.types()), scope, deleted),
    remove: (template) => remove(cluster, types, template),
    restore: (template) => restore(cluster, template),
    say,
    now: () => clock.now(),
  };
}
