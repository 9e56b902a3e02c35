import { isFlagOn } from '../../system/helm/arguments.js';
import type { Canary } from './canary.js';
import type { PostRender } from '../../system/helm/relay.js';
import type { WaitingUpgrade } from '../../system/helm/deployer.js';
import { allowReturn, claimKept } from './claims.js';
import { departure, manifestFor, prepare, type Prepared } from './prepare.js';
import { Stop } from './request.js';
import { AGAIN, asStep, type Run } from './run.js';
import type { Survey } from './survey.js';

/** An upgrade that has been shown and agreed to. */
export interface Approved {
  survey: Survey;
  shown: Prepared;
}

/**
 * `helm` has rendered once more and waits for our answer, so what it applies is what we have just checked. Gives the
 * release as it should be now.
 */
export async function apply(run: Run, helm: WaitingUpgrade, approved: Approved, canary?: Canary): Promise<Survey> {
  const { cluster } = run.ports;
  const { shown } = approved;
  let applied = { survey: approved.survey, manifest: '' };
  let stopHeartbeat = (): void => {};
  const postRender: PostRender = async (input) => {
    const survey = run.isStale ? await run.look() : approved.survey;
    const isSame = input === shown.input && !run.isStale;
    const current = isSame ? shown : await prepare(input, survey, run);
    const why = isSame ? undefined : departure(shown, current);
    if (why)
      throw new Stop(
        'refused',
        `The upgrade has changed since it was shown: ${why}. If the chart holds a random value or the time, talos-hash check --chart finds it.`,
      );
    applied = { survey, manifest: manifestFor(current, survey, canary) };
    if (run.isDryRun) return applied.manifest;

    helm.ended.throwIfAborted();
    const revision = survey.nextNumber;
    run.stands(`Revision ${revision} may be half applied. ${AGAIN}`);
    await claimKept(current, survey.release, cluster);
    const isAtomic = isFlagOn(run.request.helmFlags, 'atomic', 'rollback-on-failure');
    if (isAtomic) await allowReturn(survey.deployed, current.live, cluster);
    helm.ended.throwIfAborted();
    // Helm's own rollback takes the next number.
    stopHeartbeat = run.history.startHeartbeat(revision, ...(isAtomic ? [revision + 1] : []));
    return applied.manifest;
  };
  await asStep(helm.finish(postRender)).finally(() => stopHeartbeat());
  return run.expect(applied.survey, applied.manifest);
}
