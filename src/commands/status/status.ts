import type { PoolStatus } from './judge.js';
import { ALL_NAMESPACES, type Cluster, type Scope } from '../../system/kubectl/cluster.js';
import { requireNamespace } from '../../release/live.js';
import { follow, type FollowPorts } from './follow.js';
import { poolWatcher } from './look.js';

export interface StatusRequest {
  scope: Scope;
  stalledAfterSeconds: number;
  /** Undefined takes one look. */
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
  ports: FollowPorts & { cluster: Cluster },
): Promise<StatusResult> {
  const look = poolWatcher(scope, await ports.cluster.types(), stalledAfterSeconds, ports, { comparesReleases: true });
  const pools = await (waitSeconds === undefined ? look() : follow(look, waitSeconds, ports));
  if (pools.length === 0 && scope !== ALL_NAMESPACES) await requireNamespace(ports.cluster, scope);
  const timedOut = waitSeconds !== undefined && pools.some(({ inProgress }) => inProgress);
  const ok = !timedOut && !pools.some(({ needsAttention }) => needsAttention);
  return { context: ports.cluster.context, namespace: scope === ALL_NAMESPACES ? null : scope, ok, timedOut, pools };
}
