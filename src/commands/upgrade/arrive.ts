import { describe } from '../../lib/kube/identity.js';
import { annotationOf } from '../../lib/kube/resource.js';
import { indexOf } from '../../lib/kube/lookup.js';
import { mendFor, straysOf, type Stray } from './arrival.js';
import { markable, UNGUARDED } from '../../release/marks.js';
import { setUnguarded } from './claims.js';
import { planOf } from './prepare.js';
import { Stop } from './request.js';
import { AGAIN, type Run } from './run.js';
import { readManifest, Survey } from './survey.js';

/**
 * For a custom resource, Helm's client-side apply sends only what differs from the last *deployed* manifest. So a pool
 * that a failed upgrade has moved stays there, and Helm says all is well. This sends the rest, or stops the run.
 */
async function verifyArrival(run: Run, expected: Survey): Promise<Survey> {
  const { cluster, clock, say } = run.ports;
  const inspect = async (survey: Survey): Promise<Stray[]> => {
    const live = await survey.liveConsumers();
    return straysOf(survey.deployed.renaming, indexOf(live), planOf(survey.deployed, survey, live, clock.now()));
  };
  const findLive = indexOf(await expected.liveConsumers());
  const pools = markable(expected.deployed.objects).flatMap((pool) => findLive(pool) ?? []);
  await setUnguarded(
    cluster,
    pools.filter(({ value }) => annotationOf(value, UNGUARDED) !== undefined),
    null,
  );
  if ((await inspect(expected)).length === 0) return expected;

  // Someone else may have upgraded since, so a mend goes by Helm's own record.
  const survey = await run.look();
  const failed = survey.revisions.find(({ status }) => status === 'failed');
  const findFailed = indexOf(readManifest(failed?.manifest ?? '', survey.options).objects);
  for (const stray of await inspect(survey)) {
    say(`Mending ${describe(stray.live)}, which ${stray.says}`);
    await cluster.patchForHelm(stray.wanted, mendFor(stray, findFailed(stray.wanted)));
  }
  const again = await run.look();
  const left = (await inspect(again)).map(({ live, says }) => `${describe(live)} ${says}`);
  if (left.length > 0) throw new Stop('failed', `Helm has finished, but ${left.join('; ')}`);
  return again;
}

/** Checks what Helm has just deployed. `state` ends the sentence on where things stand. */
export async function arrive(run: Run, expected: Survey, state: string): Promise<Survey> {
  const survey = await verifyArrival(run, expected);
  run.result.revision = survey.base?.number ?? null;
  run.stands(`Revision ${run.result.revision} is deployed, ${state}. ${AGAIN}`);
  return survey;
}
