import { ProgramRefusal, UsageError } from '../../lib/errors.js';
import { notCompared } from '../../release/diff.js';
import { storeFor } from '../../release/live.js';
import { applyStage, renderStage, tryStage } from './apply.js';
import { askForConsent, chooseCanary, showPlan } from './approve.js';
import { recoverFromInterruption } from './heartbeat.js';
import type { Upgrade, UpgradeRequest, UpgradeSystem } from './request.js';
import type { UpgradeResult } from './result.js';
import { planRollback, rollBack, waitForRollback } from './rollback.js';
import { pruneAndFinish, waitForRollout } from './rollout.js';
import { changesSoFar, stop, type State, type StateName } from './states.js';
import { verifyRollback, verifyStage } from './verify.js';

type Action<Name extends StateName> = (state: State<Name>, upgrade: Upgrade) => State | Promise<State>;
type Unfinished = Exclude<StateName, 'ended'>;

const ACTIONS: { [Name in Unfinished]: Action<Name> } = {
  recovering: recoverFromInterruption,
  planning: showPlan,
  staging: chooseCanary,
  confirming: askForConsent,
  rendering: renderStage,
  trying: tryStage,
  applying: applyStage,
  verifying: verifyStage,
  waiting: waitForRollout,
  pruning: pruneAndFinish,
  'planning-rollback': planRollback,
  'rolling-back': rollBack,
  'verifying-rollback': verifyRollback,
  'waiting-for-rollback': waitForRollback,
};

const act = <Name extends Unfinished>(state: State<Name>, upgrade: Upgrade): State | Promise<State> =>
  ACTIONS[state.name](state, upgrade);

/** A program or a cluster that fails ends the run, in whatever state it is. */
function stopOnError(state: State, error: unknown): State {
  if (!(error instanceof UsageError)) throw error;
  // Once there is a plan, a program that refuses is the Helm that was to carry it out. It has printed its own reason.
  const isHelmFailure = error instanceof ProgramRefusal && state.name !== 'planning';
  return isHelmFailure ? stop(state, 'failed', `${error.message}.`) : stop(state, 'error', error.message);
}

export async function runUpgrade(request: UpgradeRequest, system: UpgradeSystem): Promise<UpgradeResult> {
  const { context, namespace } = system.cluster;
  const release = { name: request.release, namespace };
  const upgrade = { request, release, store: storeFor(request.storage), system };
  const nothingYet = { revision: null, adopted: [], status: [], pruned: [] };
  const report = { ...notCompared([]), context, namespace, release: release.name, ...nothingYet };

  let state: State = { name: 'recovering', report };
  while (state.name !== 'ended') {
    system.terminal.onInterrupt(changesSoFar(state));
    try {
      state = await act(state, upgrade);
    } catch (error) {
      state = stopOnError(state, error);
    }
  }
  const { outcome, message } = state;
  return { ...notCompared([]), outcome, message, ...state.report };
}
