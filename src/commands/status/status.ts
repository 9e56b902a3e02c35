import type { PoolStatus } from './verdict.js';
import { ALL_NAMESPACES, type Cluster, type Scope } from '../../system/kubectl/cluster.js';
import { requireNamespace } from '../../release/live.js';
import { waitForPools, type WaitSystem } from './wait.js';
import { withCanaryHolds } from './canary.js';
import { statusReader } from './read.js';

export interface StatusRequest {
  scope: Scope;
  stalledAfterSeconds: number;
  /** Undefined reads the pools once, and does not wait. */
  waitSeconds: number | undefined;
}

export interface StatusResult {
  context: string;
  namespace: string | null;
  ok: boolean;
  timedOut: boolean;
  pools: PoolStatus[];
}

export async function status(
  { scope, stalledAfterSeconds, waitSeconds }: StatusRequest,
  system: WaitSystem & { cluster: Cluster },
): Promise<StatusResult> {
  const readPools = statusReader(scope, await system.cluster.types(), stalledAfterSeconds, system, {
    comparesReleases: true,
  });
  const readStatus = async (outageSeconds?: number): Promise<PoolStatus[]> =>
    withCanaryHolds(await readPools(outageSeconds));
  const pools = await (waitSeconds === undefined ? readStatus() : waitForPools(readStatus, waitSeconds, system));
  if (pools.length === 0 && scope !== ALL_NAMESPACES) await requireNamespace(system.cluster, scope);
  const timedOut = waitSeconds !== undefined && pools.some(({ inProgress }) => inProgress);
  const ok = !timedOut && !pools.some(({ needsAttention }) => needsAttention);
  return { context: system.cluster.context, namespace: scope === ALL_NAMESPACES ? null : scope, ok, timedOut, pools };
}
