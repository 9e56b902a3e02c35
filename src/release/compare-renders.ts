// The half of the planner that needs no cluster, which is all that `diff` has.
import { machinesAsWritten } from '../capi/machines.js';
import { poolReader } from '../capi/read.js';
import type { Problem } from '../lib/findings/finding.js';
import { resourcesAfter, type Renaming } from '../render/renaming.js';
import { isTemplate } from '../render/templates.js';
import { comparePools, type PoolChange, type State } from './effects/compare.js';
import { changesOf } from './effects/fields.js';
import { versionJumps, versionSkews } from './effects/skew.js';
import { immutableChanges } from './spec-checks.js';

/** What a comparison finds, before it is put into words. */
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
    machinesOf: machinesAsWritten,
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
