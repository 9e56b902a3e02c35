import { isV1beta1, sum } from '../objects.mjs';

// Each function takes sets as `{wanted, present, available}`, the old ones oldest first, and changes `wanted`.

export const strategyOf = (deployment) =>
  isV1beta1(deployment) ? deployment.spec.strategy : deployment.spec.rollout?.strategy;

function limitsOf(deployment) {
  const { replicas } = deployment.spec;
  const { maxSurge = 1, maxUnavailable = 0 } = strategyOf(deployment)?.rollingUpdate ?? {};
  const count = (value, round) => (typeof value === 'string' ? round((replicas * parseInt(value)) / 100) : value);
  const [surge, unavailable] = [count(maxSurge, Math.ceil), count(maxUnavailable, Math.floor)];
  return { replicas, surge, floor: Math.max(0, replicas - (surge + unavailable === 0 ? 1 : unavailable)) };
}

function grow(newSet, oldSets, replicas, most) {
  const total = sum([newSet, ...oldSets], ({ wanted, present }) => Math.max(wanted, present));
  newSet.wanted = Math.min(replicas, newSet.wanted + Math.max(0, most - total));
}

/** Takes up to `count` machines from the sets, and at most `limit(set)` from each. Gives how many it took. */
function shrink(sets, count, limit = ({ wanted }) => wanted) {
  let taken = 0;
  for (const set of sets) {
    const share = Math.max(0, Math.min(count - taken, limit(set)));
    set.wanted -= share;
    taken += share;
  }
  return taken;
}

export function rollingUpdate(deployment, newSet, oldSets) {
  const { replicas, surge, floor } = limitsOf(deployment);
  const all = [newSet, ...oldSets];
  grow(newSet, oldSets, replicas, replicas + surge);
  const leaving = sum(all, ({ wanted, present }) => Math.max(0, present - wanted));
  const staying = ({ wanted, available }) => Math.min(wanted, available);
  const budget = sum(oldSets, ({ wanted }) => wanted) + staying(newSet) - floor - leaving;
  const unavailable = shrink(oldSets, budget, ({ wanted, available }) => wanted - available);
  shrink(oldSets, Math.min(budget - unavailable, sum(all, staying) - floor));
}

/** An old set never replaces a machine that someone deleted, which makes room for a new one. */
export function onDelete({ spec: { replicas } }, newSet, oldSets) {
  for (const set of oldSets) set.wanted = Math.min(set.wanted, set.present);
  grow(newSet, oldSets, replicas, replicas);
  shrink(oldSets, sum([newSet, ...oldSets], ({ wanted }) => wanted) - replicas);
}

/** Under `spec.paused` nothing rolls, but a pool that is not in mid-roll still follows its `replicas`. */
export function pausedScaling({ spec: { replicas } }, newSet, oldSets) {
  const [only = newSet, another] = [...oldSets, newSet].filter(({ wanted }) => wanted > 0);
  if (!another) only.wanted = replicas;
}
