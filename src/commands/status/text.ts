import { isMachineDeployment } from '../../capi/kinds.js';
import { plural } from '../../lib/text.js';
import { label, oneLine, paragraphs, table, type Colour, type Paint } from '../../lib/format.js';
import { VERDICTS, type PoolStatus, type Verdict } from './verdict.js';

const COLOURS: Record<Verdict, Colour> = {
  current: 'green',
  rolling: 'cyan',
  blocked: 'red',
  stalled: 'red',
  drifted: 'yellow',
};

const verdictOf = ({ verdict, held }: PoolStatus): string => (held ? `${verdict} (${held})` : verdict);

/** "3 pools: 2 current, 1 rolling" */
export function verdictTally(pools: readonly PoolStatus[]): string {
  const counts = VERDICTS.flatMap((verdict) => {
    const count = pools.filter((pool) => pool.verdict === verdict).length;
    return count > 0 ? [`${count} ${verdict}`] : [];
  });
  return pools.length === 0 ? 'No pools found' : `${plural(pools.length, 'pool')}: ${counts.join(', ')}`;
}

/** It holds no time, so that it changes only when the pool does. */
export function progressLine(pool: PoolStatus): string {
  const { namespace, name, machines, templates } = pool;
  const jobs = templates.flatMap(({ job }) => (job ? [`, Job ${job.name} ${job.state}`] : [])).join('');
  const counts = `${machines.newAvailable} of ${machines.wanted} new available, ${machines.old} old left`;
  return oneLine(`${namespace}/${name}: ${verdictOf(pool)}, ${counts}${jobs}`);
}

export function formatStatus(pools: readonly PoolStatus[], withNamespaces: boolean, paint: Paint): string {
  const rows = pools.map((pool) => {
    const { kind, namespace, name, templates, machines } = pool;
    return [
      namespace,
      isMachineDeployment(pool) ? name : `${kind.toLowerCase()}/${name}`,
      templates[0]?.name ?? '-',
      ...[machines.wanted, machines.new, machines.old, machines.newAvailable + machines.oldAvailable].map(String),
      verdictOf(pool),
    ];
  });
  const head = ['NAMESPACE', 'POOL', 'TEMPLATE', 'WANTED', 'NEW', 'OLD', 'AVAILABLE', 'VERDICT'];
  const details = pools
    .filter((pool) => pool.details.length > 0)
    .map((pool) => {
      const lines = pool.details.map((line) => `  ${oneLine(line)}\n`).join('');
      return `${paint(COLOURS[pool.verdict], verdictOf(pool))}: ${label(pool)}\n${lines}`;
    });
  const overview = pools.length > 0 ? table([head, ...rows].map((row) => row.slice(withNamespaces ? 0 : 1))) : '';
  return paragraphs(overview, ...details, `${verdictTally(pools)}.\n`);
}
