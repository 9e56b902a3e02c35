import { isCompared } from '../pools/plan/compare.js';
import { unique } from '../base/collections.js';
import { UsageError } from '../base/errors.js';
import { isClusterApiGroup, type Resource } from '../kube/resource.js';
import type { Renaming } from '../rename/renaming.js';
import type { GivenOptions } from '../rename/render.js';
import type { Cluster } from '../adapters/kubectl.js';
import { connect } from '../cli/connect.js';
import type { Arguments } from '../cli/flags.js';
import { readStreams } from '../cli/io.js';

/** The stream of a command that compares a render with the cluster, and that cluster. */
export async function openRender(
  args: Arguments,
  given: GivenOptions,
): Promise<{ input: Buffer; cluster: Cluster; options: GivenOptions }> {
  if (args.operands.length > 1) throw new UsageError('give one stream');
  const [input = Buffer.alloc(0)] = await readStreams([args.operands[0] ?? '-']);
  const { cluster } = await connect(args, given.namespace);
  return { input, cluster, options: { ...given, namespace: cluster.namespace } };
}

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
