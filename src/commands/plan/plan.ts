import { unique } from '../../lib/collections.js';
import type { ReleaseId } from '../../system/helm/records.js';
import { ANNOTATION, type Resource } from '../../lib/kube/resource.js';
import { Stream } from '../../lib/kube/stream.js';
import { helmReleaseOf } from '../../release/owner.js';
import { indexOf } from '../../lib/kube/lookup.js';
import { compareWithLive, type Upgrade } from '../../release/compare-live.js';
import { counterpartsOf } from '../../release/counterparts.js';
import { failedAs, type Cluster } from '../../system/kubectl/cluster.js';
import type { Helm } from '../../system/helm/helm.js';
import type { Clock } from '../../system/clock.js';
import { isCarried } from '../../render/gather.js';
import type { Renaming } from '../../render/renaming.js';
import { runRender, type GivenOptions, type Input } from '../../render/render.js';
import type { Diff } from '../../release/results.js';
import { decode } from '../../lib/yaml/encoding.js';
import { diffOf, notCompared } from '../../release/diff.js';
import { fetchDeployed, fetchLive, namespacesOf, requireNamespace } from '../../release/live.js';
import { endsInBlock, upgradingHelm, withNewlinesDropped } from '../../release/newline.js';

export interface PlanRequest {
  input: Input;
  options: GivenOptions;
  /** By pool: how many of its machines can run at once. */
  capacities: ReadonlyMap<string, number>;
  /** The name of the Helm release. */
  release: string | undefined;
  /** Of the Helm that will run the upgrade. */
  helmVersion: string | undefined;
}

/** Helm's records are Secrets, which not everyone may read. The API server's managed fields then stand in for them. */
export async function deployedObjects(
  cluster: Cluster,
  { renaming, release }: { renaming: Renaming; release?: ReleaseId | undefined },
  live: readonly Resource[],
): Promise<Upgrade['deployed']> {
  const releases = release ? [release] : counterpartsOf(renaming, live).flatMap((each) => helmReleaseOf(each) ?? []);
  try {
    const deployed = await fetchDeployed(cluster, releases);
    return deployed.length > 0 ? deployed.flatMap(({ objects }) => objects) : undefined;
  } catch (error) {
    if (failedAs('forbidden', error)) return undefined;
    throw error;
  }
}

export async function plan(
  { input, options, capacities, release: name, helmVersion }: PlanRequest,
  { cluster, clock, helm }: { cluster: Cluster; clock: Clock; helm: Helm },
): Promise<Diff> {
  const [{ context }, namespace] = [cluster, options.namespace ?? cluster.namespace];
  const render = runRender(input, { ...options, namespace });
  const { renaming } = render;
  if (!renaming) return { context, ...notCompared(render.report.findings) };

  const stream = Stream.of(decode(input).text, namespace);
  const live = await fetchLive(cluster, renaming);
  const inhabited = unique(live.map((each) => each.namespace));
  for (const empty of namespacesOf(renaming.resources, cluster.namespace).filter((each) => !inhabited.includes(each))) {
    const isRendered = stream
      .mentioning(['Namespace'])
      .some((each) => each.kind === 'Namespace' && each.name === empty);
    if (!isRendered) await requireNamespace(cluster, empty);
  }

  const release = name === undefined ? undefined : { name, namespace };
  const handedOver = renaming.resources.some(endsInBlock)
    ? withNewlinesDropped(stream, await upgradingHelm(helmVersion, helm), indexOf(live))
    : undefined;
  const upgrade: Upgrade = {
    renaming: (handedOver && runRender(handedOver.text, renaming.options).renaming) ?? renaming,
    shortened: handedOver?.shortened,
    release,
    capacities,
    now: clock.now(),
    deployed: await deployedObjects(cluster, { renaming, release }, live),
    carried: stream.mentioning([ANNOTATION.carried]).filter(isCarried),
  };
  return { context, ...diffOf(render, compareWithLive(upgrade, live)) };
}
