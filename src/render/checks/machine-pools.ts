import { isMachinePool } from '../../capi/kinds.js';
import type { Problem } from '../../lib/findings/finding.js';
import type { Renaming } from '../renaming.js';

/** Under a fixed name the provider refuses an edit. Under a new name it takes the edit, and does nothing with it. */
export function renamedPoolConfigs({ links }: Renaming): Problem[] {
  return links
    .filter(({ kind, resource, targets }) => kind === 'TalosConfig' && isMachinePool(resource) && targets.length > 0)
    .map(({ resource, path }) => ({
      code: 'machine-pool-config',
      resource,
      path,
      says: "names a TalosConfig that --kinds renames, but under Sidero's bootstrap provider a new TalosConfig reaches none of its machines",
      fix: "to change its config, give the MachinePool a new name in the chart. With the community's provider, pass --ignore machine-pool-config.",
    }));
}
