import { isNeededForPlan } from '../capi/kinds.js';
import { isRenamedKind } from '../config/options.js';
import { unique } from '../lib/collections.js';
import { UsageError } from '../lib/errors.js';
import { isClusterApiGroup } from '../lib/kube/groups.js';
import type { Identity } from '../lib/kube/identity.js';
import type { Resource } from '../lib/kube/resource.js';
import type { Renaming } from '../render/renaming.js';
import { CURRENT_RECORDS, type ReleaseId } from '../system/helm/records.js';
import { ALL_NAMESPACES, type ApiType, type Cluster, type Scope } from '../system/kubectl/cluster.js';
import { deployedReleases, type DeployedRelease } from './deployed.js';

/** A type that needs no discovery. `name` is as kubectl takes it. */
export const apiType = (name: string, apiVersion: string, kind: string): ApiType => {
  const [plural = '', ...group] = name.split('.');
  return { name, plural, apiVersion, group: group.join('.'), kind };
};

/** The types in which Helm can store its records. */
export const HELM_STORES = [apiType('secrets', 'v1', 'Secret'), apiType('configmaps', 'v1', 'ConfigMap')];

/** Every type of a cluster that has to have Cluster API. */
export async function managementTypes(cluster: Cluster): Promise<ApiType[]> {
  const types = await cluster.types();
  if (types.some(({ group }) => isClusterApiGroup(group))) return types;
  throw new UsageError(`the context ${cluster.context} has no Cluster API; is it the management cluster?`);
}

/** Where the Cluster API objects among `resources` are. */
export function namespacesOf(resources: readonly Resource[], fallback: string): string[] {
  return unique(
    resources.filter(({ group }) => isClusterApiGroup(group)).map(({ namespace }) => namespace ?? fallback),
  );
}

/** The latest and the deployed revision of every Helm release in these scopes. */
export async function listRecords(cluster: Cluster, homes: readonly Scope[]): Promise<Resource[]> {
  return (
    await Promise.all(homes.map((home) => cluster.list(HELM_STORES, home, { selector: CURRENT_RECORDS })))
  ).flat();
}

/** What these Helm releases have deployed: one call for each namespace that holds one, or one in all for every namespace. */
export async function fetchDeployed(
  cluster: Cluster,
  releases: readonly ReleaseId[],
  scope?: Scope,
): Promise<DeployedRelease[]> {
  const homes: Scope[] = unique(releases.map(({ namespace }) => (scope === ALL_NAMESPACES ? scope : namespace)));
  return deployedReleases(await listRecords(cluster, homes), releases);
}

/** Listing a namespace that does not exist succeeds, and finds nothing. */
export async function requireNamespace(cluster: Cluster, namespace: string): Promise<void> {
  if ((await cluster.hasNamespace(namespace)) === false)
    throw new UsageError(`the context ${cluster.context} has no namespace ${namespace}; check -n`);
}

/** A pipe from a Helm that failed is empty, and must not pass for "nothing rolls". */
export function requireClusterApiObject({ resources }: Renaming): void {
  if (!resources.some(({ group }) => isClusterApiGroup(group)))
    throw new UsageError('the stream holds no Cluster API object; did the render fail?');
}

/** The store that Helm's variable HELM_DRIVER chooses. */
export function storeFor(driver: string | undefined): ApiType {
  const store = HELM_STORES.find(({ plural }) => plural.startsWith(driver || 'secret'));
  if (!store)
    throw new UsageError(`upgrade reads Helm's records from Secrets or ConfigMaps, not HELM_DRIVER=${driver}`);
  return store;
}

/** The types whose live objects a plan of these resources needs. */
export function comparedTypes<Type extends Pick<Identity, 'group' | 'kind'>>(
  types: readonly Type[],
  renaming: Pick<Renaming, 'resources' | 'options'>,
): Type[] {
  const rendered = new Set(renaming.resources.map(({ kind }) => kind));
  const isNeeded = (kind: string): boolean =>
    isRenamedKind(kind, renaming.options) ||
    // What a MachinePool or a single Machine names in place of a template.
    (rendered.has(kind) && /(Config|Machine|MachinePool)$/.test(kind));
  return types.filter(
    ({ group, kind }) => isNeededForPlan({ group, kind }) || (isClusterApiGroup(group) && isNeeded(kind)),
  );
}
