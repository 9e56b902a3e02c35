import type { Problem } from '../findings/finding.js';
import type { Renaming } from '../rename/renaming.js';
import { isTemplate } from '../rename/templates.js';
import { comparePools, type PoolChange, type State } from './compare.js';
import { changesOf } from './fields.js';
import { immutableChanges } from './history.js';
import { poolReader } from './read.js';
import { resourcesAfter } from './rendered.js';
import { batchesAsWritten } from './running.js';
import { versionJumps, versionSkews } from './skew.js';

export interface Forecast {
  pools: PoolChange[];
  problems: Problem[];
}

function stateOf(renaming: Renaming): State {
  const resources = resourcesAfter(renaming).filter(({ isOperand }) => !isOperand);
  const read = poolReader(resources, (resource) => isTemplate(resource, renaming.options));
  return { resources, pools: resources.flatMap(read) };
}

/** What moving from one render to another would do, taking the first for what runs. */
export function compareRenders(before: Renaming, after: Renaming, now: number): Forecast {
  const [earlier, later] = [stateOf(before), stateOf(after)];
  const compared = comparePools(earlier, later, {
    options: after.options,
    now,
    batchesOf: batchesAsWritten,
    compareSpecs: (_, old, fresh) => changesOf(old, fresh),
  });
  return {
    pools: compared.map(({ change }) => change),
    problems: [
      ...immutableChanges(before, after),
      ...versionJumps(earlier.resources, later.resources),
      ...versionSkews(later.resources),
    ],
  };
}
