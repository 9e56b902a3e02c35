// The one step of planning that asks the cluster. It makes as many calls for a thousand pools as for one.
import { memoized, unique } from '../lib/collections.js';
import { UsageError } from '../lib/errors.js';
import type { Resource } from '../lib/kube/resource.js';
import type { Renaming } from '../render/renaming.js';
import type { GivenOptions } from '../render/render.js';
import { CURRENT_RECORDS, revisionsIn, type ReleaseId, type Revision } from '../system/helm/records.js';
import { ALL_NAMESPACES, ClusterError, failedAs, type ApiType, type Cluster } from '../system/kubectl/cluster.js';
import { soleReleaseOf } from './counterparts.js';
import { apiType, comparedTypes, HELM_STORES, managementTypes, namespacesOf } from './live.js';
import { deployedManifest, NO_RELEASE, upgradeOptions, type ReleaseState } from './state.js';

export interface StateRequest {
  /** Without it, the owner of the render's live objects is taken. */
  release: ReleaseId | undefined;
  /** The render that is to be planned. It shows which types and namespaces matter. */
  render: Renaming | undefined;
  options: GivenOptions;
  /** Where Helm keeps its records, if they have to be read. Otherwise both places are tried, and may be forbidden. */
  store?: ApiType;
}

/** In whichever version the cluster serves. */
const SERVER_CLASSES = apiType('serverclasses.metal.sidero.dev', '', 'ServerClass');

/** Sidero's ServerClasses show whether a roll has a spare host. They are only a hint, so a cluster may withhold them. */
async function listServerClasses(cluster: Cluster, live: readonly Resource[]): Promise<Resource[]> {
  const usesOne = ({ kind, value }: Resource): boolean =>
    kind === 'MetalMachineTemplate' && JSON.stringify(value.spec ?? null).includes('"serverClassRef"');
  if (!live.some(usesOne)) return [];
  return cluster.list([SERVER_CLASSES], ALL_NAMESPACES).catch((error: unknown) => {
    if (failedAs('forbidden', error) || failedAs('refused', error)) return [];
    throw error;
  });
}

/** The newest first. `selector` picks among Helm's records by their labels. */
export async function readRevisions(
  cluster: Cluster,
  { name, namespace }: ReleaseId,
  stores: readonly ApiType[],
  selector = CURRENT_RECORDS,
): Promise<Revision[]> {
  return revisionsIn(await cluster.list(stores, namespace, { selector: `${selector},name=${name}` }));
}

/** Helm's records are Secrets, which not everyone may read. The API server's managed fields then stand in for them. */
async function readRevisionsIfPossible(cluster: Cluster, release: ReleaseId): Promise<Revision[]> {
  try {
    // Flux can store a release of the same name here, and install it elsewhere.
    return (await readRevisions(cluster, release, HELM_STORES)).filter((each) => each.namespace === release.namespace);
  } catch (error) {
    const isUndecodable = error instanceof UsageError && !(error instanceof ClusterError);
    if (isUndecodable || failedAs('forbidden', error)) return [];
    throw error;
  }
}

export async function readReleaseState(cluster: Cluster, request: StateRequest): Promise<ReleaseState> {
  const { render, options, store } = request;
  const types = await managementTypes(cluster);
  const listOnce = memoized(
    (wanted: readonly ApiType[], namespace: string) => cluster.list(wanted, namespace, { managedFields: true }),
    (...listing) => JSON.stringify(listing),
  );
  const listLive = async (known: ReleaseState): Promise<Resource[]> => {
    const resources = [render, known.deployed?.renaming].flatMap((each) => each?.resources ?? []);
    const wanted = comparedTypes(types, { resources, options: upgradeOptions(known, options) });
    const namespaces = [request.release?.namespace ?? [], namespacesOf(resources, cluster.namespace)].flat();
    const listings: Resource[][] = [];
    for (const namespace of unique(namespaces)) listings.push(await listOnce(wanted, namespace));
    return listings.flat();
  };

  const seen = request.release ? [] : await listLive(NO_RELEASE);
  const release = request.release ?? (render && soleReleaseOf(render, seen));
  const revisions = release
    ? await (store ? readRevisions(cluster, release, [store]) : readRevisionsIfPossible(cluster, release))
    : [];
  const recorded = { release, revisions, deployed: deployedManifest(revisions, options), live: seen };
  // The deployed manifest may have types and namespaces that the render has dropped.
  const live = await listLive(recorded);
  return { ...recorded, live: [...live, ...(await listServerClasses(cluster, live))] };
}
