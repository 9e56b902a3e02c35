import { describe } from '../../kube/identity.js';
import { annotationOf } from '../../kube/resource.js';
import { indexOf } from '../../pools/live.js';
import { mendFor, straysOf, type Stray } from '../../pools/upgrade/arrival.js';
import { markable, UNGUARDED } from '../../pools/upgrade/marks.js';
import { setUnguarded } from './claims.js';
import { planOf } from './prepare.js';
import { Stop, type UpgradePorts } from './request.js';
import { readManifest, Survey } from './survey.js';

/**
 * For a custom resource, Helm's client-side apply sends only what differs from the last *deployed* manifest. So a pool
 * that a failed upgrade has moved stays there, and Helm says all is well. This sends the rest, or stops the run.
 */
export async function verifyArrival(
  look: () => Promise<Survey>,
  { cluster, clock, say }: Pick<UpgradePorts, 'cluster' | 'clock' | 'say'>,
): Promise<Survey> {
  const inspect = async (survey: Survey): Promise<Stray[]> => {
    const live = await survey.live();
    return straysOf(survey.deployed.renaming, indexOf(live), planOf(survey.deployed, survey, live, clock.now()));
  };
  const survey = await look();
  const strays = await inspect(survey);
  const findLive = indexOf(await survey.live());
  const pools = markable(survey.deployed.objects).flatMap((pool) => findLive(pool) ?? []);
  await setUnguarded(
    cluster,
    pools.filter(({ value }) => annotationOf(value, UNGUARDED) !== undefined),
    null,
  );
  if (strays.length === 0) return survey;

  const failed = survey.revisions.find(({ status }) => status === 'failed');
  const findFailed = indexOf(readManifest(failed?.manifest ?? '', survey.options).objects);
  for (const stray of strays) {
    say(`Mending ${describe(stray.live)}, which ${stray.says}`);
    await cluster.patchForHelm(stray.wanted, mendFor(stray, findFailed(stray.wanted)));
  }
  const again = await look();
  const left = (await inspect(again)).map(({ live, says }) => `${describe(live)} ${says}`);
  if (left.length > 0) throw new Stop('failed', `Helm has finished, but ${left.join('; ')}`);
  return again;
}
