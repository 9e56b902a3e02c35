// Decides what the end of a roll means for the run: go on, give up, or go back.
import { formatDuration } from '../../lib/text.js';
import type { PoolStatus } from '../status/verdict.js';
import { hasMoved } from './canary.js';
import type { PoolDiff } from '../../release/results.js';
import { arrive } from './arrive.js';
import { allowReturn } from './claims.js';
import { Stop } from './request.js';
import { followPools, isStuck, namesOf } from './roll.js';
import { asStep, type Run } from './run.js';
import type { Survey } from './survey.js';
import { wayBack } from './way-back.js';

async function rollBack(
  run: Run,
  survey: Survey,
  stuck: readonly PoolStatus[],
  startedOn: number | undefined,
): Promise<never> {
  const { request, history, ports } = run;
  const stall = { stuck, startedOn, gates: request.gates };
  const { revision, manifest } = await wayBack(survey, await history.revisions('all'), stall, ports);
  run.stands(`The rollback may be half applied. To finish it: helm rollback ${request.release} ${revision}`);
  await allowReturn(manifest, await survey.live(), ports.cluster);
  const stopHeartbeat = history.startHeartbeat(survey.nextNumber);
  await asStep(ports.deployer.rollBack(revision)).finally(stopHeartbeat);
  const back = await arrive(run, await run.look(), '');
  run.stands(`Revision ${run.result.revision} is a rollback to revision ${revision}.`);
  const pools = await followPools(run, back, { seconds: request.rollTimeoutSeconds, endsWith: [] });
  const unsettled = pools.filter(({ inProgress, needsAttention }) => inProgress || needsAttention);
  const since = unsettled.length > 0 ? `${namesOf(unsettled)} has not settled since` : 'the pools have settled again';
  throw new Stop('rolled-back', `The roll was stuck in ${namesOf(stuck)}; ${since}.`);
}

/** Gives a function that returns once the pools, or the canary alone, have settled. All its calls share one deadline. */
export function settler(run: Run, startedOn: number | undefined): (survey: Survey, canary?: PoolDiff) => Promise<void> {
  const { rollTimeoutSeconds, rollsBackOnStall } = run.request;
  const { clock } = run.ports;
  const deadline = clock.now() + rollTimeoutSeconds * 1000;
  return async (survey, canary) => {
    const seconds = Math.max(0, deadline - clock.now()) / 1000;
    const changed = run.result.pools.filter((pool) => hasMoved(pool) || pool.status === 'added');
    const pools = await followPools(run, survey, { only: canary, seconds, endsWith: rollsBackOnStall ? changed : [] });
    const stuck = pools.filter(isStuck);
    if (stuck.length > 0 && rollsBackOnStall) await rollBack(run, await run.look(), stuck, startedOn);
    if (stuck.length > 0) throw new Stop('stalled', `The roll is stuck in ${namesOf(stuck)}.`);
    const late = pools.filter(({ inProgress }) => inProgress);
    if (late.length > 0)
      throw new Stop(
        'timed-out',
        `Gave up after ${formatDuration(rollTimeoutSeconds)}, with ${namesOf(late)} in progress.`,
      );
    if (
      canary &&
      (pools.length === 0 || pools.some(({ verdict, machines }) => verdict !== 'current' || machines.wanted === 0))
    )
      throw new Stop('stalled', `The canary ${canary.name} will not become current by itself.`);
  };
}
