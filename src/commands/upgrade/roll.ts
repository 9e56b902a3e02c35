import { unique } from '../../base/collections.js';
import { equal } from '../../base/json.js';
import type { ResourceName } from '../../findings/finding.js';
import type { Revision } from '../../helm/records.js';
import { keyInAnyGroup, type Identity } from '../../kube/identity.js';
import { indexOf } from '../../pools/live.js';
import { sectionsOf } from '../../pools/sections.js';
import type { PoolStatus } from '../../pools/status/judge.js';
import { objectOf, unfinishedCanary } from '../../pools/upgrade/canary.js';
import { markable } from '../../pools/upgrade/marks.js';
import { follow } from '../status/follow.js';
import { poolWatcher } from '../status/look.js';
import type { UpgradePorts } from './request.js';
import { readManifest, Survey } from './survey.js';

/** Waiting will not help it. */
export const isStuck = ({ needsAttention, inProgress }: PoolStatus): boolean => needsAttention && !inProgress;

export interface Wait {
  /** The canary. */
  only?: ResourceName | undefined;
  endsAtStall: boolean;
  seconds: number;
  stalledAfterSeconds: number;
}

/** Follows the pools of the deployed revision, or only the canary, until they settle or the time is up. */
export async function followPools(
  { deployed }: Survey,
  { only, endsAtStall, seconds, stalledAfterSeconds }: Wait,
  ports: UpgradePorts,
): Promise<PoolStatus[]> {
  const objects = deployed.renaming.resources.filter((each) => !each.isOperand && sectionsOf(each).length > 0);
  const wanted = new Set((only ? [objectOf(only)] : objects).map(keyInAnyGroup));
  const namespaces = unique((only ? [only] : objects).flatMap(({ namespace }) => namespace ?? []));
  const looks = await Promise.all(namespaces.map((namespace) => poolWatcher(namespace, stalledAfterSeconds, ports)));
  const look = async (): Promise<PoolStatus[]> =>
    (await Promise.all(looks.map((each) => each()))).flat().filter((pool) => wanted.has(keyInAnyGroup(pool)));
  return follow(look, seconds, ports, endsAtStall ? isStuck : undefined);
}

/**
 * The revision from before the roll that has stalled. After an interruption that is not the last one: the revisions
 * since then hold the same pools, or are a canary's first stage.
 */
export function revisionBefore(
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
    if (unfinishedCanary(objects) || !markable(survey.deployed.objects).some(differs)) continue;
    // A pool that finished its roll long ago, and is stuck for another reason, must not undo that roll.
    const isCause = (pool: PoolStatus): boolean =>
      differs(pool) && (revision.number === startedOn || pool.machines.old > 0);
    return stuck.some(isCause) ? revision : undefined;
  }
  return undefined;
}
