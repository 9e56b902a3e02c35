// The render, the plan, and the user's consent. Nothing is written here but the record of a run that died.
import { UsageError } from '../../lib/errors.js';
import { fails, nameOf, toFindings } from '../../lib/findings/finding.js';
import { losesMachines, trippedGates } from '../../release/fail-on.js';
import { resourcesAfter } from '../../render/renaming.js';
import { escapees, findCanary, type Canary } from './canary.js';
import type { DryRun } from '../../system/helm/deployer.js';
import type { Diff } from '../../release/results.js';
import { formatTripped } from '../../release/report/text.js';
import { label } from '../../lib/format.js';
import { formatPlan } from './text.js';
import { isPending } from './history.js';
import { hookProblems, serverRefusals } from './preflight.js';
import { talosctlProblems } from '../check/talosctl.js';
import { manifestFor, planOf, prepare, type Prepared } from './prepare.js';
import { Stop } from './request.js';
import type { Run } from './run.js';
import { readManifest, type Survey } from './survey.js';

/** Helm renders while we read the cluster. */
export async function renderAndLook(run: Run): Promise<{ survey: Survey; dryRun: DryRun }> {
  const looking = run.look().then(async (survey) => (await survey.live(), survey));
  const [looked, rendered] = await Promise.allSettled([looking, run.ports.deployer.render()]);
  if (looked.status === 'rejected') throw looked.reason;
  const [latest] = looked.value.revisions;
  if (latest && isPending(latest) && !run.isDryRun) {
    await run.history.clearPending(latest);
    return renderAndLook(run);
  }
  if (rendered.status === 'rejected') throw rendered.reason;
  return { survey: looked.value, dryRun: rendered.value };
}

export async function showPlan(run: Run, survey: Survey, dryRun: DryRun): Promise<Prepared> {
  const { cluster, talosctl, terminal, say } = run.ports;
  const shown = await prepare(dryRun.stream, survey, run);
  const { renaming, output } = shown.render;
  if (renaming && output && shown.plan.ok) {
    const problems = await Promise.all([
      serverRefusals(output.text, survey, run.applyMethod(survey), cluster),
      talosctlProblems(renaming, talosctl, say),
    ]);
    shown.plan.findings.push(...toFindings([...problems.flat(), ...hookProblems(dryRun, renaming)], renaming.options));
    shown.plan.ok = !fails(shown.plan.findings, renaming.options);
  }
  Object.assign(run.result, shown.plan, { adopted: shown.kept.map(({ live }) => nameOf(live)) });
  terminal.show(formatPlan(run.result, terminal.paint));
  if (!shown.plan.ok) throw new Stop('refused', 'The upgrade is refused.');
  return shown;
}

export function canaryOf(run: Run, shown: Prepared, survey: Survey): Canary | undefined {
  const canary = findCanary(run.request.canary, {
    plan: shown.plan.pools,
    deployed: survey.deployed.objects,
    rendered: shown.render.renaming ? resourcesAfter(shown.render.renaming) : [],
    failed: survey.failedObjects(),
  });
  if (!canary) return undefined;
  if (run.request.rollTimeoutSeconds === 0)
    throw new UsageError(
      `the other pools have to wait for the canary ${canary.pool.name}, so --roll-timeout cannot be 0`,
    );
  const stage = readManifest(manifestFor(shown, survey, canary), survey.options);
  const [loose] = canary.isApplied
    ? []
    : escapees(planOf(stage, survey, shown.live, run.ports.clock.now(), run.applyMethod(survey)), canary);
  if (loose)
    throw new Stop(
      'refused',
      `${label(loose)} cannot wait for the canary: Helm does not apply it as an object of its own, or it has drifted.`,
    );
  return canary;
}

export async function agree(run: Run, { pools }: Diff): Promise<void> {
  const { gates, consents } = run.request;
  const tripped = formatTripped(trippedGates(pools, gates));
  if (tripped.length > 0) throw new Stop('declined', tripped.join('\n'));
  if (consents || run.isDryRun || !pools.some(losesMachines)) return;
  const { confirm } = run.ports.terminal;
  if (!confirm) throw new Stop('declined', 'Machines would go. Pass --yes to agree to that.');
  if (!(await confirm('Go ahead?'))) throw new Stop('declined', 'You did not agree.');
  run.isStale = true;
}
