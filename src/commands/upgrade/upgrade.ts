import { lazy } from '../../base/collections.js';
import { ProgramRefusal, UsageError } from '../../base/errors.js';
import { formatDuration, plural } from '../../base/text.js';
import { notCompared } from '../diff.js';
import { fails, nameOf, toFindings } from '../../findings/finding.js';
import { applyMethod } from '../../helm/apply-method.js';
import { isFlagOn } from '../../helm/arguments.js';
import { clusterApiTypes } from '../live.js';
import { losesMachines, trippedGates } from '../../pools/gate.js';
import type { Policy } from '../../pools/prune/judge.js';
import { resourcesAfter } from '../../pools/rendered.js';
import type { PoolStatus } from '../../pools/status/judge.js';
import {
  escapees,
  findCanary,
  hasMoved,
  isFollowed,
  unfinishedCanary,
  type Canary,
} from '../../pools/upgrade/canary.js';
import type { ApiType } from '../../ports/cluster.js';
import type { DryRun, PostRender } from '../../ports/deployer.js';
import { prune } from '../prune/prune.js';
import type { Diff, PoolDiff } from '../../rename/results.js';
import { formatTripped } from '../../report/diff.js';
import { formatPrune } from '../../report/prune.js';
import { formatStatus } from '../../report/status.js';
import { label } from '../../report/text.js';
import { formatPlan, type UpgradeOutcome, type UpgradeResult } from '../../report/upgrade.js';
import { verifyArrival } from './arrive.js';
import { allowReturn, claimKept } from './claims.js';
import { History, isPending } from './history.js';
import { hookProblems, serverRefusals, talosctlProblems } from './preflight.js';
import { departure, manifestFor, planOf, prepare, type Prepared } from './prepare.js';
import { Stop, type UpgradePorts, type UpgradeRequest } from './request.js';
import { followPools, isStuck, namesOf, type Wait } from './roll.js';
import { readManifest, Survey } from './survey.js';
import { wayBack } from './way-back.js';

const UNCHANGED = 'Nothing was changed.';
const AGAIN = 'Run the same command again to finish; talos-hash status shows the pools.';

/** One run of `upgrade`. Each step adds to `result`, and throws a `Stop` to end the run early. */
class Run {
  readonly result: UpgradeResult;
  private readonly history: History;
  private readonly types: () => Promise<ApiType[]>;
  private readonly isDryRun: boolean;
  /** The cluster may have moved on since the plan was made. */
  private isStale = false;
  standing = UNCHANGED;

  constructor(
    private readonly request: UpgradeRequest,
    private readonly ports: UpgradePorts,
  ) {
    const { context, namespace } = ports.cluster;
    const { release } = request;
    this.history = new History({ name: release, namespace }, request.storage, ports);
    this.types = lazy(() => clusterApiTypes(ports.cluster));
    this.isDryRun = isFlagOn(request.helmFlags, 'dry-run');
    const nothingYet = { revision: null, adopted: [], status: [], pruned: [] };
    this.result = { ...notCompared([]), outcome: 'error', message: '', context, namespace, release, ...nothingYet };
    this.stands(UNCHANGED);
  }

  async all(): Promise<{ outcome: UpgradeOutcome; message: string }> {
    const { release, pruning, rollTimeoutSeconds } = this.request;
    const { survey, shown } = await this.plan();
    const canary = this.canaryOf(shown, survey);
    await this.agree(shown.plan);
    if (this.isDryRun) {
      await this.runHelm(shown, survey);
      return { outcome: 'planned', message: `That was a dry run. ${UNCHANGED}` };
    }

    const follow = this.follower(survey.base?.number);
    if (canary) {
      const { pool, held } = canary;
      this.ports.say(`The canary ${pool.name} goes first, and ${plural(held.length, 'other pool')} will wait for it`);
      await follow(canary.isApplied ? survey : await this.apply(shown, survey, canary), pool);
      this.isStale = true;
    }
    const applied = await this.apply(shown, survey);
    if (rollTimeoutSeconds > 0) await follow(applied);
    if (pruning) await this.prune(applied, pruning);

    const deployed = `Revision ${this.result.revision} of ${release} is deployed`;
    const back =
      canary && survey.base && !unfinishedCanary(survey.deployed.objects)
        ? ` To undo both stages: helm rollback ${release} ${survey.base.number}`
        : '';
    const isSeen = shown.plan.pools.every((pool) => isFollowed(pool) || pool.effects.length === 0);
    return rollTimeoutSeconds > 0 && isSeen
      ? { outcome: 'done', message: `${deployed}, and its pools have settled.${back}` }
      : { outcome: 'applied', message: `${deployed}. Follow its pools with talos-hash status --wait.` };
  }

  private stands(sentence: string): void {
    this.standing = sentence;
    this.ports.terminal.stands(sentence);
  }

  private readonly look = async (): Promise<Survey> => {
    const [revisions, types] = await Promise.all([this.history.revisions(), this.types()]);
    return new Survey(this.history.release, revisions, this.request.options, types, this.ports.cluster);
  };

  /** Helm renders while we read the cluster. */
  private async renderAndLook(): Promise<{ survey: Survey; dryRun: DryRun }> {
    const looking = this.look().then(async (survey) => (await survey.live(), survey));
    const [looked, rendered] = await Promise.allSettled([looking, this.ports.deployer.render()]);
    if (looked.status === 'rejected') throw looked.reason;
    const [latest] = looked.value.revisions;
    if (latest && isPending(latest) && !this.isDryRun) {
      await this.history.clearPending(latest);
      return this.renderAndLook();
    }
    if (rendered.status === 'rejected') throw rendered.reason;
    return { survey: looked.value, dryRun: rendered.value };
  }

  private async plan(): Promise<{ survey: Survey; shown: Prepared }> {
    const { cluster, deployer, talosctl, terminal, say } = this.ports;
    const { survey, dryRun } = await this.renderAndLook();
    const shown = await prepare(dryRun.stream, survey, this.request, this.ports);
    const { renaming, output } = shown.render;
    if (renaming && output && shown.plan.ok) {
      const method = applyMethod(this.request.helmFlags, deployer.quirks, survey.base);
      const problems = await Promise.all([
        serverRefusals(output.text, survey, method, cluster),
        talosctlProblems(renaming, talosctl, say),
      ]);
      shown.plan.findings.push(
        ...toFindings([...problems.flat(), ...hookProblems(dryRun, renaming)], renaming.options),
      );
      shown.plan.ok = !fails(shown.plan.findings, renaming.options);
    }
    Object.assign(this.result, shown.plan, { adopted: shown.kept.map(({ live }) => nameOf(live)) });
    terminal.show(formatPlan(this.result, terminal.paint));
    if (!shown.plan.ok) throw new Stop('refused', 'The upgrade is refused.');
    return { survey, shown };
  }

  private canaryOf(shown: Prepared, survey: Survey): Canary | undefined {
    const canary = findCanary(this.request.canary, {
      plan: shown.plan.pools,
      deployed: survey.deployed.objects,
      rendered: shown.render.renaming ? resourcesAfter(shown.render.renaming) : [],
      failed: survey.failedObjects(),
    });
    if (!canary) return undefined;
    if (this.request.rollTimeoutSeconds === 0)
      throw new UsageError(
        `the other pools have to wait for the canary ${canary.pool.name}, so --roll-timeout cannot be 0`,
      );
    const stage = readManifest(manifestFor(shown, survey, canary), survey.options);
    const method = applyMethod(this.request.helmFlags, this.ports.deployer.quirks, survey.base);
    const [loose] = canary.isApplied
      ? []
      : escapees(planOf(stage, survey, shown.live, this.ports.clock.now(), method), canary);
    if (loose)
      throw new Stop(
        'refused',
        `${label(loose)} cannot wait for the canary: Helm does not apply it as an object of its own, or it has drifted.`,
      );
    return canary;
  }

  private async agree({ pools }: Diff): Promise<void> {
    const { gates, consents } = this.request;
    const tripped = formatTripped(trippedGates(pools, gates));
    if (tripped.length > 0) throw new Stop('declined', tripped.join('\n'));
    if (consents || this.isDryRun || !pools.some(losesMachines)) return;
    const { confirm } = this.ports.terminal;
    if (!confirm) throw new Stop('declined', 'Machines would go. Pass --yes to agree to that.');
    if (!(await confirm('Go ahead?'))) throw new Stop('declined', 'You did not agree.');
    this.isStale = true;
  }

  /** Helm renders once more and waits for our answer, so what it applies is what we have just checked. */
  private async runHelm(shown: Prepared, planned: Survey, canary?: Canary): Promise<void> {
    const { cluster, deployer } = this.ports;
    let stopHeartbeat = (): void => {};
    const postRender: PostRender = async (input) => {
      const survey = this.isStale ? await this.look() : planned;
      const isSame = input === shown.input && !this.isStale;
      const current = isSame ? shown : await prepare(input, survey, this.request, this.ports);
      const why = isSame ? undefined : departure(shown, current);
      if (why)
        throw new Stop(
          'refused',
          `The upgrade has changed since it was shown: ${why}. If the chart holds a random value or the time, talos-hash check --chart finds it.`,
        );
      if (this.isDryRun) return manifestFor(current, survey);

      const revision = (survey.revisions[0]?.number ?? 0) + 1;
      this.stands(`Revision ${revision} may be half applied. ${AGAIN}`);
      await claimKept(current, survey.release, cluster);
      const isAtomic = isFlagOn(this.request.helmFlags, 'atomic', 'rollback-on-failure');
      if (isAtomic) await allowReturn(survey.deployed, current.live, cluster);
      // Helm's own rollback takes the next number.
      stopHeartbeat = this.history.startHeartbeat(revision, ...(isAtomic ? [revision + 1] : []));
      return manifestFor(current, survey, canary);
    };
    await asStep(deployer.upgrade(postRender, canary && `Canary ${canary.pool.name} only`)).finally(() =>
      stopHeartbeat(),
    );
  }

  private async apply(shown: Prepared, survey: Survey, canary?: Canary): Promise<Survey> {
    await this.runHelm(shown, survey, canary);
    return this.arrive(
      canary ? `with the other pools held for the canary ${canary.pool.name}` : 'and its pools may be rolling',
    );
  }

  private async arrive(state: string): Promise<Survey> {
    const survey = await verifyArrival(this.look, this.ports);
    this.result.revision = survey.base?.number ?? null;
    this.stands(`Revision ${this.result.revision} is deployed, ${state}. ${AGAIN}`);
    return survey;
  }

  /** Gives a function that returns once the pools, or the canary alone, have settled. All its calls share one deadline. */
  private follower(startedOn: number | undefined): (survey: Survey, canary?: PoolDiff) => Promise<void> {
    const { rollTimeoutSeconds, rollsBackOnStall } = this.request;
    const deadline = this.ports.clock.now() + rollTimeoutSeconds * 1000;
    return async (survey, canary) => {
      const seconds = Math.max(0, deadline - this.ports.clock.now()) / 1000;
      const changed = this.result.pools.filter((pool) => hasMoved(pool) || pool.status === 'added');
      const pools = await this.follow(survey, { only: canary, seconds, endsWith: rollsBackOnStall ? changed : [] });
      const stuck = pools.filter(isStuck);
      if (stuck.length > 0 && rollsBackOnStall) await this.rollBack(survey, stuck, startedOn);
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

  private async follow(survey: Survey, wait: Omit<Wait, 'stalledAfterSeconds'>): Promise<PoolStatus[]> {
    const { terminal } = this.ports;
    const pools = await followPools(
      survey,
      { ...wait, stalledAfterSeconds: this.request.stalledAfterSeconds },
      this.ports,
    );
    this.result.status = pools;
    if (pools.length > 0)
      terminal.show(
        `\n${formatStatus(
          pools,
          pools.some(({ namespace }) => namespace !== survey.release.namespace),
          terminal.paint,
        )}`,
      );
    return pools;
  }

  private async rollBack(survey: Survey, stuck: readonly PoolStatus[], startedOn: number | undefined): Promise<never> {
    const { cluster, deployer } = this.ports;
    const stall = { stuck, startedOn, gates: this.request.gates };
    const { revision, manifest } = await wayBack(survey, await this.history.revisions('all'), stall, this.ports);
    this.stands(`The rollback may be half applied. To finish it: helm rollback ${this.request.release} ${revision}`);
    await allowReturn(manifest, await survey.live(), cluster);
    const stopHeartbeat = this.history.startHeartbeat((survey.revisions[0]?.number ?? 0) + 1);
    await asStep(deployer.rollBack(revision)).finally(stopHeartbeat);
    const back = await this.arrive('');
    this.stands(`Revision ${this.result.revision} is a rollback to revision ${revision}.`);
    const pools = await this.follow(back, { seconds: this.request.rollTimeoutSeconds, endsWith: [] });
    const unsettled = pools.filter(({ inProgress, needsAttention }) => inProgress || needsAttention);
    const since = unsettled.length > 0 ? `${namesOf(unsettled)} has not settled since` : 'the pools have settled again';
    throw new Stop('rolled-back', `The roll was stuck in ${namesOf(stuck)}; ${since}.`);
  }

  private async prune({ release }: Survey, policy: Policy): Promise<void> {
    const report = await prune({ scope: release.namespace, policy, deletes: true }, this.ports);
    this.result.pruned = report.templates.filter(({ action }) => action === 'deleted');
    this.ports.terminal.show(`\n${formatPrune(report)}`);
    if (report.error !== null) throw new UsageError(`prune stopped: ${report.error}`);
  }
}

/** Helm has printed its own reason by then. */
function asStep(helm: Promise<void>): Promise<void> {
  return helm.catch((error: unknown) => {
    throw error instanceof ProgramRefusal ? new Stop('failed', `${error.message}.`) : error;
  });
}

export async function upgrade(request: UpgradeRequest, ports: UpgradePorts): Promise<UpgradeResult> {
  const run = new Run(request, ports);
  try {
    const ending = await run.all();
    return { ...run.result, ...ending, ok: true };
  } catch (error) {
    if (!(error instanceof Stop || error instanceof UsageError)) throw error;
    const outcome = error instanceof Stop ? error.outcome : 'error';
    return { ...run.result, ok: false, outcome, message: `${error.message}\n${run.standing}` };
  }
}
