import { unique } from '../../lib/collections.js';
import type { ResourceName } from '../../lib/findings/finding.js';
import { keyInAnyGroup } from '../../lib/kube/identity.js';
import type { Resource } from '../../lib/kube/resource.js';
import { comparedTypes } from '../../release/compare-live.js';
import { hasPools } from '../../capi/read.js';
import type { PoolStatus } from '../status/verdict.js';
import { pendingStatus, shapesTopology, topologiesOf } from './topology.js';
import { formatStatus } from '../status/text.js';
import { waitForPools } from '../status/wait.js';
import { statusReader } from '../status/read.js';
import type { Run } from './run.js';
import type { Survey } from './survey.js';

/** Waiting will not help it. */
export const isStuck = ({ needsAttention, inProgress }: PoolStatus): boolean => needsAttention && !inProgress;

interface Wait {
  /** The canary. */
  only?: ResourceName | undefined;
  /** The wait ends as soon as one of these is stuck. */
  endsWith: readonly ResourceName[];
  seconds: number;
}

/** Gives a function that looks at the pools among `objects`, and at those of the topologies that they shape. */
async function watcher(
  run: Run,
  { deployed }: Survey,
  objects: readonly Resource[],
): Promise<() => Promise<PoolStatus[]>> {
  const {
    request: { stalledAfterSeconds },
    ports,
  } = run;
  const namespaces = unique(objects.flatMap(({ namespace }) => namespace ?? []));
  const types = await run.types();
  const looks = namespaces.map((namespace) => statusReader(namespace, types, stalledAfterSeconds, ports));
  const topologyTypes = comparedTypes(objects.some(shapesTopology) ? types : [], deployed.renaming).filter(
    ({ kind }) => kind !== 'Machine' && kind !== 'MachineSet',
  );
  let movedAt = ports.clock.now();
  return async () => {
    // Topologies come first: once one has passed a change on, the look at its pools is sure to see that.
    const live = await Promise.all(namespaces.map((namespace) => ports.cluster.list(topologyTypes, namespace)));
    const topologies = (run.topologies = topologiesOf(objects, live.flat()));
    const wanted = new Set([...objects, ...topologies.flatMap(({ pools }) => pools)].map(keyInAnyGroup));
    const pools = (await Promise.all(looks.map((each) => each())))
      .flat()
      .filter((pool) => wanted.has(keyInAnyGroup(pool)));

    // A new Kubernetes version reaches one pool after another, so a topology waits for as long as a pool moves.
    const isMoving = pools.some(({ inProgress }) => inProgress);
    if (isMoving) movedAt = ports.clock.now();
    const isStalled = !isMoving && (pools.some(isStuck) || ports.clock.now() - movedAt >= stalledAfterSeconds * 1000);
    return [...pools, ...topologies.filter(({ pending }) => pending).map((each) => pendingStatus(each, isStalled))];
  };
}

/** Follows the pools of the deployed revision, or only the canary, until they settle or the time is up. */
export async function followPools(run: Run, survey: Survey, { only, endsWith, seconds }: Wait): Promise<PoolStatus[]> {
  const { ports, result } = run;
  const { deployed, release } = survey;
  const objects = deployed.renaming.resources.filter(
    (each) => !each.isOperand && hasPools(each) && (!only || keyInAnyGroup(each) === keyInAnyGroup(only)),
  );
  const look = await watcher(run, survey, objects);
  const decisive = new Set(endsWith.map(keyInAnyGroup));
  const pools = await waitForPools(look, seconds, ports, (pool) => isStuck(pool) && decisive.has(keyInAnyGroup(pool)));
  const showsNamespaces = pools.some(({ namespace }) => namespace !== release.namespace);
  if (pools.length > 0) ports.terminal.show(`\n${formatStatus(pools, showsNamespaces, ports.terminal.paint)}`);
  return (result.status = pools);
}

export const namesOf = (pools: readonly PoolStatus[]): string => pools.map(({ name }) => name).join(', ');
