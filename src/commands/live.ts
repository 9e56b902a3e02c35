import { unique } from '../base/collections.js';
import { UsageError } from '../base/errors.js';
import { isClusterApiGroup } from '../capi/kinds.js';
import type { Resource } from '../kube/resource.js';
import { isCompared } from '../pools/plan/compare.js';
import type { Cluster } from '../ports/cluster.js';
import type { Renaming } from '../rename/renaming.js';

/** The live counterparts of a render: one call for each namespace that it touches. */
export async function fetchLive(cluster: Cluster, renaming: Renaming): Promise<Resource[]> {
  const types = (await cluster.types()).filter((type) => isCompared(type, renaming.options));
  if (types.length === 0)
    throw new UsageError(`the context ${cluster.context} has no Cluster API; is it the management cluster?`);
  const namespaces = renaming.resources
    .filter(({ group }) => isClusterApiGroup(group))
    .map(({ namespace }) => namespace ?? cluster.namespace);
  // A pipe from a Helm that failed is empty, and must not pass for "nothing rolls".
  if (namespaces.length === 0) throw new UsageError('the stream holds no Cluster API object; did the render fail?');
  const live: Resource[][] = [];
  for (const namespace of unique(namespaces)) live.push(await cluster.list(types, namespace));
  return live.flat();
}
