import type { Finding } from '../../lib/findings/finding.js';
import { formatFindings, label, oneLine, paragraphs, type Paint } from '../../lib/format.js';
import { plural } from '../../lib/text.js';
import { formatCause, formatPools } from '../../release/report/text.js';
import type { PoolDiff } from '../../release/results.js';
import type { Adoption } from './verdicts.js';

export interface AdoptResult {
  context: string;
  /** The next upgrade with this config replaces no machine. */
  ok: boolean;
  applied: boolean;
  templates: Adoption[];
  /** The pools that would lose machines all the same. */
  pools: PoolDiff[];
  findings: Finding[];
}

const VERDICTS = {
  pinned: 'keeps its name until its spec changes',
  differs: 'is not what the chart renders, so it gets no pin',
  absent: 'does not exist under this name',
  hashed: 'has its hashed name already',
};

export function formatAdoption(
  { ok, applied, templates, pools, findings }: AdoptResult,
  file: string,
  paint: Paint,
): string {
  if (!ok && templates.length + pools.length === 0)
    return paragraphs(formatFindings(findings, paint), 'Nothing was adopted.\n');
  const lines = templates.flatMap((template) => [
    `${template.verdict.padEnd(9)}  ${label(template)} ${VERDICTS[template.verdict]}\n`,
    ...template.causes.map((cause) => `    ${oneLine(formatCause(cause))}\n`),
  ]);
  const count = (...verdicts: string[]): number => templates.filter(({ verdict }) => verdicts.includes(verdict)).length;
  const [pins, marks] = [
    `${plural(count('pinned'), 'pin')} to ${oneLine(file)}`,
    `${plural(count('pinned', 'differs'), 'live template')} as kept and managed`,
  ];
  return paragraphs(
    lines.join(''),
    pools.length > 0 ? `The next upgrade would still cost machines:\n${formatPools(pools, paint)}` : '',
    formatFindings(findings, paint),
    applied
      ? `Wrote ${pins}, and marked ${marks}. Give the post-renderer that file with --config from now on.\n`
      : `With --yes, this would write ${pins}, and mark ${marks}.\n`,
  );
}
