import type { ResourceName } from '../../lib/findings/finding.js';
import type { PoolStatus } from '../status/verdict.js';
import type { Diff } from '../../release/results.js';
import { formatDiff } from '../../release/report/text.js';
import type { PrunedTemplate } from '../prune/text.js';
import { label, type Paint } from '../../lib/format.js';

/**
 * How a run ended:
 * - `done`: applied, and every pool has settled; `applied`: the same, with the roll not followed;
 * - `planned`: a dry run; `refused`: by a finding, or because the render changed after it was shown;
 * - `declined`: for lack of consent, or by `--fail-on`;
 * - `failed`: Helm failed, or its change did not arrive; `stalled`, `timed-out`, `rolled-back`: the roll did not finish;
 * - `error`: wrong usage, or a missing program or cluster.
 */
export type UpgradeOutcome =
  | 'done'
  | 'applied'
  | 'planned'
  | 'refused'
  | 'declined'
  | 'failed'
  | 'stalled'
  | 'timed-out'
  | 'rolled-back'
  | 'error';

export interface UpgradeResult extends Omit<Diff, 'context' | 'ok'> {
  ok: boolean;
  outcome: UpgradeOutcome;
  message: string;
  context: string;
  namespace: string;
  release: string;
  /** The revision that this run deployed last, if any. */
  revision: number | null;
  /** The live templates that keep their names. */
  adopted: ResourceName[];
  /** The last look at the pools, as `status` gives it. */
  status: PoolStatus[];
  pruned: PrunedTemplate[];
}

export function formatPlan({ adopted, ...plan }: UpgradeResult, paint: Paint): string {
  const kept = adopted.map(
    (template) => `${paint('green', 'adopted'.padEnd(9))}  ${label(template)} keeps its name until its spec changes\n`,
  );
  return kept.join('') + formatDiff(plan, paint);
}
