// The actions that hand an approved stage to Helm.

import { label } from '../../lib/format.js';
import { equal } from '../../lib/json.js';
import { keyInAnyGroup } from '../../lib/kube/identity.js';
import { indexOf } from '../../lib/kube/lookup.js';
import type { Plan } from '../../release/plan.js';
import { resourcesAfter } from '../../render/renaming.js';
import { isFlagOn } from '../../system/helm/arguments.js';
import type { PendingUpgrade } from '../../system/helm/helm-upgrade.js';
import { nextRevision } from '../../system/helm/records.js';
import { allowRollback, claimAdopted } from './annotate.js';
import { objectOf } from './canary.js';
import { withHeartbeat } from './heartbeat.js';
import { manifestFor, planRender, readState } from './planner.js';
import type { Upgrade } from './request.js';
import { finish, stop, UNCHANGED, type State } from './states.js';

/** Says how the plan of a later render goes beyond the one that was approved, if it does. */
function changeSinceApproval(approved: Plan, current: Plan): string | undefined {
  if (!current.diff.ok) return 'it now has findings that refuse it';
  const approvedPools = new Map(approved.diff.pools.map((pool) => [keyInAnyGroup(pool), pool]));
  const isUnstableAllowed = approved.renaming?.options.ignore.includes('unstable-spec');
  const [before, after] = [approved, current].map(({ renaming }) => indexOf(renaming ? resourcesAfter(renaming) : []));
  const changed = current.diff.pools.find((pool) => {
    const earlier = approvedPools.get(keyInAnyGroup(pool));
    if (!earlier || pool.effects.some((effect) => !earlier.effects.includes(effect))) return true;
    if ((pool.machinesLost ?? Infinity) > (earlier.machinesLost ?? Infinity)) return true;
    // A new pool may hold a random value that `lookup` keeps from then on.
    if (earlier.status === 'added' || isUnstableAllowed) return false;
    return !equal(before?.(objectOf(pool))?.value.spec, after?.(objectOf(pool))?.value.spec);
  });
  return changed && `${label(changed)} is no longer as shown`;
}

/** Helm renders the chart anew for the real upgrade, so that render is planned and checked too. */
async function checkRender(state: State<'rendering'>, helm: PendingUpgrade, upgrade: Upgrade): Promise<State> {
  const { report, stage, isStale } = state;
  const release = isStale ? await readState(upgrade, helm.stream) : stage.approved.release;
  const planned = { release, plan: await planRender(upgrade, release, helm.stream) };
  const change = changeSinceApproval(stage.approved.plan, planned.plan);
  if (change) {
    const advice = 'If the chart holds a random value or the time, talos-hash check --chart finds it.';
    return stop(state, 'refused', `The upgrade has changed since it was shown: ${change}. ${advice}`);
  }
  const manifest = manifestFor(planned, stage.canary);
  if (upgrade.request.isDryRun) return { name: 'trying', report, helm, manifest };
  return { name: 'applying', report, stage, helm, planned, manifest, revision: nextRevision(release.revisions) };
}

export async function renderStage(state: State<'rendering'>, upgrade: Upgrade): Promise<State> {
  const { canary } = state.stage;
  const helm = await upgrade.system.helm.start(canary && `Canary ${canary.pool.name} only`);
  let next: State | undefined;
  try {
    return (next = await checkRender(state, helm, upgrade));
  } finally {
    if (!next || next.name === 'ended') await helm.cancel();
  }
}

/** Helm has checks of its own, such as who owns an object. */
export async function tryStage(state: State<'trying'>): Promise<State> {
  await state.helm.apply(state.manifest);
  return finish(state, 'planned', `That was a dry run. ${UNCHANGED}`);
}

export async function applyStage(state: State<'applying'>, upgrade: Upgrade): Promise<State> {
  const { report, stage, helm, planned, manifest, revision } = state;
  const { cluster } = upgrade.system;
  const { deployed, live } = planned.release;
  const mayRollBack = isFlagOn(upgrade.request.helmFlags, 'atomic', 'rollback-on-failure');
  try {
    await claimAdopted(planned.plan, upgrade.release, cluster);
    if (mayRollBack && deployed) await allowRollback(deployed, live, cluster);
    // Helm's own rollback takes the next number.
    await withHeartbeat(upgrade, mayRollBack ? [revision, revision + 1] : [revision], () => helm.apply(manifest));
  } finally {
    await helm.cancel();
  }
  return { name: 'verifying', report, stage, revision };
}
