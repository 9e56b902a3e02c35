import { ANNOTATION } from '../kube/resource.js';
import { Stream } from '../kube/stream.js';
import { compareWithLive } from '../pools/plan/compare.js';
import type { Cluster } from '../ports/cluster.js';
import { isCarried } from '../rename/gather.js';
import { runRender, withProblems, type GivenOptions, type Input } from '../rename/render.js';
import type { Diff } from '../rename/results.js';
import { decode } from '../yaml/encoding.js';
import { fetchLive } from './live.js';

export interface PlanRequest {
  input: Input;
  options: GivenOptions;
  /** By pool: how many of its machines can run at once. */
  capacities: ReadonlyMap<string, number>;
}

export async function plan(
  { input, options, capacities }: PlanRequest,
  { cluster }: { cluster: Cluster },
): Promise<Diff> {
  const { context, namespace } = cluster;
  const outcome = runRender(input, { ...options, namespace });
  const { renaming } = outcome;
  if (!renaming) return { context, ok: false, rolls: false, pools: [], findings: outcome.report.findings };

  const carried = Stream.of(decode(input).text, namespace).mentioning([ANNOTATION.carried]).filter(isCarried);
  const { pools, problems } = compareWithLive({ renaming, carried, capacities }, await fetchLive(cluster, renaming));
  const { ok, findings } = withProblems(outcome, problems).report;
  return { context, ok, rolls: pools.some(({ status }) => status === 'rolls'), pools, findings };
}
