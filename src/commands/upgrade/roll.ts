import { unique } from '../../base/collections.js';
import type { ResourceName } from '../../findings/finding.js';
import { keyInAnyGroup } from '../../kube/identity.js';
import { sectionsOf } from '../../pools/sections.js';
import type { PoolStatus } from '../../pools/status/judge.js';
import { objectOf } from '../../pools/upgrade/canary.js';
import { formatStatus } from '../../report/status.js';
import { follow } from '../status/follow.js';
import { poolWatcher } from '../status/look.js';
import type { Run } from './run.js';
import { Survey } from './survey.js';

/** Waiting will not help it. */
export const isStuck = ({ needsAttention, inProgress }: PoolStatus): boolean => needsAttention && !inProgress;

interface Wait {
  /** The canary. */
  only?: ResourceName | undefined;
  /** The wait ends as soon as one of these is stuck. */
  endsWith: readonly ResourceName[];
  seconds: number;
}

/** Follows the pools of the deployed revision, or only the canary, until they settle or the time is up. */
export async function followPools(
  { request: { stalledAfterSeconds }, ports, result }: Run,
  { deployed, release }: Survey,
  { only, endsWith, seconds }: Wait,
): Promise<PoolStatus[]> {
  const objects = deployed.renaming.resources.filter((each) => !each.isOperand && sectionsOf(each).length > 0);
  const wanted = new Set((only ? [objectOf(only)] : objects).map(keyInAnyGroup));
  const namespaces = unique((only ? [only] : objects).flatMap(({ namespace }) => namespace ?? []));
  const looks = await Promise.all(namespaces.map((namespace) => poolWatcher(namespace, stalledAfterSeconds, ports)));
  const look = async (): Promise<PoolStatus[]> =>
    (await Promise.all(looks.map((each) => each()))).flat().filter((pool) => wanted.has(keyInAnyGroup(pool)));
  const decisive = new Set(endsWith.map(keyInAnyGroup));
  const pools = await follow(look, seconds, ports, (pool) => isStuck(pool) && decisive.has(keyInAnyGroup(pool)));
  const showsNamespaces = pools.some(({ namespace }) => namespace !== release.namespace);
  if (pools.length > 0) ports.terminal.show(`\n${formatStatus(pools, showsNamespaces, ports.terminal.paint)}`);
  return (result.status = pools);
}

export const namesOf = (pools: readonly PoolStatus[]): string => pools.map(({ name }) => name).join(', ');
