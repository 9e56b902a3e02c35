// The actions that follow a deployed stage, and end a run that has gone well.

import { formatDuration } from '../../lib/text.js';
import { baseRevision } from '../../system/helm/records.js';
import { prune } from '../prune/prune.js';
import { formatPrune } from '../prune/text.js';
import { hasMoved, unfinishedCanary } from './canary.js';
import { followPools, heldPools, isStuck, namesOf } from './follow.js';
import type { Upgrade } from './request.js';
import { renewPlaceholders } from './reserve.js';
import { finish, stop, type Approved, type State } from './states.js';
import { showsEveryRoll } from './topology.js';

export async function waitForRollout(waiting: State<'waiting'>, upgrade: Upgrade): Promise<State> {
  const { rollTimeoutSeconds, rollsBackOnStall } = upgrade.request;
  const { stage, release } = waiting;
  const { approved, canary } = stage;
  const changed = waiting.report.pools.filter((pool) => hasMoved(pool) || pool.status === 'added');
  const { pools, topologies } = await followPools(upgrade, release, {
    only: canary?.pool,
    seconds: Math.max(0, approved.deadline - upgrade.system.clock.now()) / 1000,
    endsWith: rollsBackOnStall ? changed : [],
  });
  const report = { ...waiting.report, status: pools };
  const state = { ...waiting, report };

  const stuck = pools.filter(isStuck);
  if (stuck.length > 0 && rollsBackOnStall) return { name: 'planning-rollback', report, stage, stuck };
  if (stuck.length > 0) return stop(state, 'stalled', `The roll is stuck in ${namesOf(stuck)}.`);
  const late = pools.filter(({ inProgress }) => inProgress);
  if (late.length > 0)
    return stop(
      state,
      'timed-out',
      `Gave up after ${formatDuration(rollTimeoutSeconds)}, with ${namesOf(late)} in progress.`,
    );
  if (!canary) return { name: 'pruning', report, approved, hasSettled: showsEveryRoll(report.pools, topologies) };

  const isProven =
    pools.length > 0 && pools.every(({ verdict, machines }) => verdict === 'current' && machines.wanted > 0);
  if (!isProven) return stop(state, 'stalled', `The canary ${canary.pool.name} will not become current by itself.`);
  return { name: 'rendering', report, stage: { approved, canary: undefined } };
}

/** A bare `helm rollback` would undo only the second of two stages. */
function undoAdvice({ canary, release }: Approved, name: string): string {
  const base = baseRevision(release.revisions);
  const madeBothStages = canary && !unfinishedCanary(release.deployed?.objects ?? []);
  return madeBothStages && base ? ` To undo both stages: helm rollback ${name} ${base.number}` : '';
}

export async function pruneAndFinish(pruning: State<'pruning'>, upgrade: Upgrade): Promise<State> {
  const { request, release, system } = upgrade;
  await renewPlaceholders(pruning.approved, upgrade);
  const policy = request.pruning;
  const result = policy && (await prune({ scope: release.namespace, policy, deletes: true }, system));
  if (result) system.terminal.show(`\n${formatPrune(result)}`);
  const pruned = result?.templates.filter(({ action }) => action === 'deleted') ?? [];
  const state = { ...pruning, report: { ...pruning.report, pruned } };
  if (result?.error) return stop(state, 'error', `prune stopped: ${result.error}`);

  const deployed = `Revision ${state.report.revision} of ${release.name} is deployed`;
  const held = heldPools(state.report.status);
  if (held.length > 0) return finish(state, 'applied', `${deployed}, but ${held.join('; ')}.`);
  return state.hasSettled
    ? finish(state, 'done', `${deployed}, and its pools have settled.${undoAdvice(state.approved, release.name)}`)
    : finish(state, 'applied', `${deployed}. Follow its pools with talos-hash status --wait.`);
}
