import { UsageError } from '../../lib/errors.js';
import { plural } from '../../lib/text.js';
import type { PrunePolicy } from '../prune/decide.js';
import { unfinishedCanary, type Canary } from './canary.js';
import { showsEveryRoll } from './topology.js';
import type { WaitingUpgrade } from '../../system/helm/deployer.js';
import { formatPrune } from '../prune/text.js';
import type { UpgradeResult } from './text.js';
import { prune } from '../prune/prune.js';
import { apply, type Approved } from './apply.js';
import { agree, canaryOf, renderAndLook, showPlan } from './approve.js';
import { arrive } from './arrive.js';
import { Stop, type UpgradePorts, type UpgradeRequest } from './request.js';
import { Run, UNCHANGED } from './run.js';
import { settler } from './settle.js';

type Ending = Pick<UpgradeResult, 'outcome' | 'message'>;

async function tidyUp({ result, ports }: Run, policy: PrunePolicy): Promise<void> {
  const report = await prune({ scope: result.namespace, policy, deletes: true }, ports);
  result.pruned = report.templates.filter(({ action }) => action === 'deleted');
  ports.terminal.show(`\n${formatPrune(report)}`);
  if (report.error !== null) throw new UsageError(`prune stopped: ${report.error}`);
}

/** `waiting` is a Helm that can apply the whole upgrade. */
async function carryOut(run: Run, approved: Approved, canary?: Canary, waiting?: WaitingUpgrade): Promise<Ending> {
  const { release, pruning, rollTimeoutSeconds } = run.request;
  const { deployer, say } = run.ports;
  const { survey, shown } = approved;
  const settle = settler(run, survey.base?.number);
  if (canary && !run.isDryRun) {
    const { pool, held, isApplied } = canary;
    say(`The canary ${pool.name} goes first, and ${plural(held.length, 'other pool')} will wait for it`);
    const staged = isApplied
      ? undefined
      : await apply(run, deployer.begin(`Canary ${pool.name} only`), approved, canary);
    await settle(
      staged ? await arrive(run, staged, `with the other pools held for the canary ${pool.name}`) : survey,
      pool,
    );
    run.isStale = true;
  }
  const expected = await apply(run, waiting ?? deployer.begin(), approved);
  if (run.isDryRun) return { outcome: 'planned', message: `That was a dry run. ${UNCHANGED}` };
  const applied = await arrive(run, expected, 'and its pools may be rolling');
  if (rollTimeoutSeconds > 0) await settle(applied);
  if (pruning) await tidyUp(run, pruning);

  const deployed = `Revision ${run.result.revision} of ${release} is deployed`;
  const back =
    canary && survey.base && !unfinishedCanary(survey.deployed.objects)
      ? ` To undo both stages: helm rollback ${release} ${survey.base.number}`
      : '';
  return rollTimeoutSeconds > 0 && showsEveryRoll(shown.plan.pools, run.topologies)
    ? { outcome: 'done', message: `${deployed}, and its pools have settled.${back}` }
    : { outcome: 'applied', message: `${deployed}. Follow its pools with talos-hash status --wait.` };
}

async function allSteps(run: Run): Promise<Ending> {
  const { survey, dryRun } = await renderAndLook(run);
  // To save time, Helm makes its second render while we make the plan. An install would create CRDs before that.
  const early = survey.base?.status === 'deployed' ? run.ports.deployer.begin() : undefined;
  try {
    const shown = await showPlan(run, survey, dryRun);
    const canary = canaryOf(run, shown, survey);
    await agree(run, shown.plan);
    // After a question or a canary, that render's lookups would be out of date.
    const isFresh = !run.isStale && !canary;
    if (!isFresh) await early?.cancel();
    return await carryOut(run, { survey, shown }, canary, isFresh ? early : undefined);
  } finally {
    await early?.cancel();
  }
}

export async function upgrade(request: UpgradeRequest, ports: UpgradePorts): Promise<UpgradeResult> {
  const run = new Run(request, ports);
  try {
    const ending = await allSteps(run);
    return { ...run.result, ...ending, ok: true };
  } catch (error) {
    if (!(error instanceof Stop || error instanceof UsageError)) throw error;
    const outcome = error instanceof Stop ? error.outcome : 'error';
    return { ...run.result, ok: false, outcome, message: `${error.message}\n${run.standing}` };
  }
}
