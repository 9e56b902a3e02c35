import { plural } from '../../lib/text.js';
import { losesMachines } from '../fail-on.js';
import type { PoolDiff } from '../results.js';
import { oneLine } from '../../lib/format.js';

const MOST_NAMED = 8;

export function listOfPools(items: readonly string[]): string {
  const more = items.length - MOST_NAMED;
  return items.slice(0, MOST_NAMED).join(', ') + (more > 0 ? ` and ${plural(more, 'more pool')}` : '');
}

/**
 * The sentence that a reviewer approves: how many machines go, in which pools, and whether a control plane is among
 * them. `quote` sets a pool's name off from the words around it.
 */
export function approvalLine(pools: readonly PoolDiff[], quote: (name: string) => string = oneLine): string {
  const hasNamespaces = new Set(pools.map(({ namespace }) => namespace)).size > 1;
  const nameOf = ({ namespace, name }: PoolDiff): string =>
    quote(hasNamespaces && namespace ? `${namespace}/${name}` : (name ?? ''));
  const losing = pools
    .filter(losesMachines)
    .sort((left, right) => Number(right.controlPlane) - Number(left.controlPlane));
  const held = pools.filter(({ effects }) => effects.includes('hold'));
  const later = held.length > 0 ? ` A change is held for later in ${listOfPools(held.map(nameOf))}.` : '';
  if (losing.length === 0) return `No machine goes.${later}`;

  const counted = losing.filter(({ machinesLost }) => machinesLost !== null);
  const total = counted.reduce((sum, { machinesLost }) => sum + (machinesLost ?? 0), 0);
  const uncounted = (isUncertain: boolean): string =>
    listOfPools(
      losing.filter((pool) => pool.machinesLost === null && Boolean(pool.uncertain) === isUncertain).map(nameOf),
    );
  const clauses = [
    total > 0 &&
      `${plural(total, 'machine')} ${total === 1 ? 'goes' : 'go'}: ${listOfPools(counted.map((pool) => `${pool.machinesLost} in ${nameOf(pool)}`))}.`,
    uncounted(false) && `An unknown number of machines go in ${uncounted(false)}.`,
    uncounted(true) && `Machines may go in ${uncounted(true)}.`,
  ];
  const controlPlanes = losing.filter(({ controlPlane }) => controlPlane).map(nameOf);
  const among =
    controlPlanes.length > 0
      ? `A control plane is among them: ${listOfPools(controlPlanes)}.`
      : 'No control plane is among them.';
  return `${[...clauses.filter(Boolean), among].join(' ')}${later}`;
}
