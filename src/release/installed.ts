import { EXTENSION_GROUP } from '../capi/in-place.js';
import { shapesIn, type ServedShapes } from '../capi/schema/served.js';
import { unique } from '../lib/collections.js';
import { stringAt } from '../lib/json.js';
import { isClusterApiGroup } from '../lib/kube/groups.js';
import type { Resource } from '../lib/kube/resource.js';
import { ALL_NAMESPACES, failedAs, type ApiType, type Cluster } from '../system/kubectl/cluster.js';
import { apiType } from './live.js';

/** What is installed in the management cluster, whatever the release. It lacks what the account may not read. */
export interface Installed {
  /** The fields that its CRDs give the release's objects. */
  shapes: ServedShapes;
  /** Its ExtensionConfigs. */
  extensions: readonly Resource[];
}

/** In whichever version the cluster serves. */
const EXTENSION_CONFIGS = apiType(`extensionconfigs.${EXTENSION_GROUP}`, '', 'ExtensionConfig');

/** Undefined for what an account may not read, or a cluster does not have. */
export async function unlessWithheld<Answer>(request: Promise<Answer>): Promise<Answer | undefined> {
  try {
    return await request;
  } catch (error) {
    if (failedAs('forbidden', error) || failedAs('refused', error)) return undefined;
    throw error;
  }
}

/** It takes one call for each API version among `resources`, and one more. */
export async function readInstalled(
  cluster: Cluster,
  types: readonly ApiType[],
  resources: readonly Resource[],
): Promise<Installed> {
  const groups = new Set(types.map(({ group }) => group).filter(isClusterApiGroup));
  const apiVersions = resources
    .filter(({ group }) => groups.has(group))
    .map(({ value }) => stringAt(value, 'apiVersion') ?? '')
    .filter((apiVersion) => /^[^/]+\/v[a-z\d]+$/.test(apiVersion));
  const [extensions = [], ...shapes] = await Promise.all([
    unlessWithheld(cluster.list([EXTENSION_CONFIGS], ALL_NAMESPACES)),
    ...unique(apiVersions).map(async (each) => shapesIn(each, await unlessWithheld(cluster.openApi(each)))),
  ]);
  return { shapes: new Map(shapes.flat()), extensions };
}
