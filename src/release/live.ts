import { memoized, unique } from '../lib/collections.js';
import { UsageError } from '../lib/errors.js';
import { isClusterApiGroup } from '../lib/kube/groups.js';
import { CURRENT_RECORDS, type ReleaseId } from '../system/helm/records.js';
import type { Resource } from '../lib/kube/resource.js';
import { deployedReleases, type DeployedRelease } from './deployed.js';
import { comparedTypes } from './compare-live.js';
import { ALL_NAMESPACES, failedAs, type ApiType, type Cluster, type Scope } from '../system/kubectl/cluster.js';
import type { Renaming } from '../render/renaming.js';

export type Lister = Pick<Cluster, 'list'>;

const listable = (name: string, apiVersion: string, kind: string): ApiType => {
  const [plural = '', ...group] = name.split('.');
  return { name, plural, apiVersion, group: group.join('.'), kind };
};
export const HELM_STORES = [listable('secrets', 'v1', 'Secret'), listable('configmaps', 'v1', 'ConfigMap')];
/** In whichever version the cluster serves. */
const SERVER_CLASSES = listable('serverclasses.metal.sidero.dev', '', 'ServerClass');

/** Sidero's ServerClasses show whether a roll has room. They are only evidence, so a cluster may withhold them. */
async function listServerClasses(cluster: Lister, live: readonly Resource[]): Promise<Resource[]> {
  const usesOne = ({ kind, value }: Resource): boolean =>
    kind === 'MetalMachineTemplate' && JSON.stringify(value.spec ?? null).includes('"serverClassRef"');
  if (!live.some(usesOne)) return [];
  return cluster.list([SERVER_CLASSES], ALL_NAMESPACES).catch((error: unknown) => {
    if (failedAs('forbidden', error) || failedAs('refused', error)) return [];
    throw error;
  });
}

/** Every type of a cluster that has to have Cluster API. */
export async function managementTypes(cluster: Cluster): Promise<ApiType[]> {
  const types = await cluster.types();
  if (types.some(({ group }) => isClusterApiGroup(group))) return types;
  throw new UsageError(`the context ${cluster.context} has no Cluster API; is it the management cluster?`);
}

/** Gives a view of the cluster in which the same listing has the same answer, and costs one call. */
export function listingOnce(cluster: Lister): Lister {
  return { list: memoized(cluster.list.bind(cluster), (...request) => JSON.stringify(request)) };
}

/** One call for each namespace. */
export async function listLive(
  cluster: Lister,
  types: readonly ApiType[],
  namespaces: readonly string[],
): Promise<Resource[]> {
  const live: Resource[][] = [];
  for (const namespace of unique(namespaces)) live.push(await cluster.list(types, namespace, { managedFields: true }));
  return [...live.flat(), ...(await listServerClasses(cluster, live.flat()))];
}

/** What `compareWithLive` needs for a render. */
export async function fetchLive(cluster: Cluster, renaming: Renaming): Promise<Resource[]> {
  const types = comparedTypes(await managementTypes(cluster), renaming);
  const namespaces = namespacesOf(renaming.resources, cluster.namespace);
  // A pipe from a Helm that failed is empty, and must not pass for "nothing rolls".
  if (namespaces.length === 0) throw new UsageError('the stream holds no Cluster API object; did the render fail?');
  return listLive(cluster, types, namespaces);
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
