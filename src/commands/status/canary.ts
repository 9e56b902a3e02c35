import type { PoolStatus } from './verdict.js';

/**
 * A pool that waits for a canary has every machine that its own spec asks for, but the upgrade has yet to reach it. Once
 * the canary has stopped moving, only a running `upgrade` releases the pool, so it needs attention until one does.
 */
export function withCanaryHolds(pools: readonly PoolStatus[]): PoolStatus[] {
  const moving = new Set(
    pools.filter(({ inProgress }) => inProgress).flatMap(({ namespace, name }) => [name, `${namespace}/${name}`]),
  );
  return pools.map((pool) =>
    pool.heldFor === undefined || pool.needsAttention || pool.held === 'deleting'
      ? pool
      : { ...pool, verdict: 'rolling', held: 'canary', inProgress: true, needsAttention: !moving.has(pool.heldFor) },
  );
}
