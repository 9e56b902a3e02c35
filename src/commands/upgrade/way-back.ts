import { equal } from '../../lib/json.js';
import type { Revision } from '../../system/helm/records.js';
import type { Identity } from '../../lib/kube/identity.js';
import { trippedGates, type Gate } from '../../release/fail-on.js';
import { indexOf } from '../../lib/kube/lookup.js';
import type { PoolStatus } from '../status/verdict.js';
import { isCalled, isInTopology, unfinishedCanary } from './canary.js';
import { markable } from '../../release/marks.js';
import { approvalLine } from '../../release/report/approval.js';
import { formatPools, formatTripped } from '../../release/report/text.js';
import { label } from '../../lib/format.js';
import { planOf } from './prepare.js';
import { Stop, type UpgradePorts } from './request.js';
import { namesOf } from './roll.js';
import { readManifest, Survey, type Manifest } from './survey.js';

/**
 * The revision from before the roll that has stalled. After an interruption that is not the last one: the revisions
 * since then hold the same pools, or are first stages of the canary that is stuck.
 */
function revisionBefore(
  survey: Survey,
  history: readonly Revision[],
  stuck: readonly PoolStatus[],
  startedOn: number | undefined,
): Revision | undefined {
  const now = indexOf(survey.deployed.objects);
  for (const revision of history.filter(({ status }) => status === 'superseded')) {
    const { objects } = readManifest(revision.manifest, survey.options);
    const then = indexOf(objects);
    const differs = (pool: Omit<Identity, 'group'>): boolean => !equal(then(pool)?.value.spec, now(pool)?.value.spec);
    const isStuckCanary = stuck.some((pool) => isCalled(pool, unfinishedCanary(objects)));
    if (isStuckCanary || !markable(survey.deployed.objects).some(differs)) continue;
    // A pool that finished its roll long ago, and is stuck for another reason, must not undo that roll.
    const isCause = (pool: PoolStatus): boolean =>
      differs(pool) && (revision.number >= (startedOn ?? Infinity) || pool.machines.old > 0);
    return stuck.some(isCause) ? revision : undefined;
  }
  return undefined;
}

const NO_TOPOLOGY =
  'a topology is not rolled back: Cluster API would copy the old templates anew, and replace every machine';

interface Stall {
  stuck: readonly PoolStatus[];
  /** The revision that was deployed when this run began. */
  startedOn: number | undefined;
  gates: readonly Gate[];
}

/** Going back replaces machines too, in a pool that did roll. So it gets a plan, and has to pass the same gates. */
export async function wayBack(
  survey: Survey,
  history: readonly Revision[],
  { stuck, startedOn, gates }: Stall,
  { clock, terminal }: Pick<UpgradePorts, 'clock' | 'terminal'>,
): Promise<{ revision: number; manifest: Manifest }> {
  const stay = (why: string): Stop => new Stop('stalled', `The roll is stuck in ${namesOf(stuck)}, and ${why}`);
  const isReleased = indexOf(survey.deployed.renaming.resources);
  const own = stuck.filter((pool) => isReleased(pool) && !isInTopology(pool));
  if (own.length === 0) throw stay(`${NO_TOPOLOGY}.`);
  const target = revisionBefore(survey, history, own, startedOn);
  if (!target) throw stay('no earlier revision would mend that.');

  const manifest = readManifest(target.manifest, survey.options);
  const pools = planOf(manifest, survey, await survey.live(manifest.renaming), clock.now());
  terminal.show(
    `\nGoing back to revision ${target.number} means:\n${formatPools(pools, terminal.paint)}${approvalLine(pools)}\n`,
  );
  const downgrades = pools.filter(
    ({ controlPlane, causes }) => controlPlane && causes.some(({ field }) => field === 'version'),
  );
  const obstacles = [
    ...downgrades.map((pool) => `${label(pool)} would go back to its earlier Kubernetes version`),
    ...(pools.some((pool) => isInTopology(pool) && pool.effects.includes('replace')) ? [NO_TOPOLOGY] : []),
    ...formatTripped(trippedGates(pools, gates)),
  ];
  if (obstacles.length > 0) throw stay(`there is no rollback, since ${obstacles.join('; ')}.`);
  return { revision: target.number, manifest };
}
