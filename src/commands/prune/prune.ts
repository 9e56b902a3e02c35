import { UsageError } from '../../lib/errors.js';
import type { PrunePolicy } from './decide.js';
import { ALL_NAMESPACES, type Scope } from '../../system/kubectl/cluster.js';
import type { PruneReport } from './text.js';
import { templateClient, type PruneSystem } from './client.js';
import { deleteUnused } from './delete.js';

export interface PruneRequest {
  scope: Scope;
  policy: PrunePolicy;
  /** False only reports what would be deleted. */
  deletes: boolean;
}

export async function prune({ scope, policy, deletes }: PruneRequest, system: PruneSystem): Promise<PruneReport> {
  const result = await deleteUnused(templateClient(scope, system), policy, deletes).catch((error: unknown) => {
    throw error instanceof UsageError ? new UsageError(`nothing was deleted: ${error.message}`) : error;
  });
  return {
    context: system.cluster.context,
    namespace: scope === ALL_NAMESPACES ? null : scope,
    dryRun: !deletes,
    ...result,
  };
}
