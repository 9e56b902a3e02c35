import type { Cause, Diff, PoolDiff } from '../rename/results.js';
import type { ShownValue } from '../secrets/show.js';
import { plural } from '../base/text.js';
import { formatFindings, label, oneLine, paragraphs, type Paint } from './text.js';

const STATUS_COLOURS = { rolls: 'yellow', removed: 'red', added: 'cyan', unchanged: 'green' } as const;
const STATUSES = Object.keys(STATUS_COLOURS) as PoolDiff['status'][];

export function formatCause({ field, within, before, after, formattingOnly }: Cause): string {
  // Quotes appear where the reader could not tell the two values apart without them.
  const quotes = String(before) === String(after) && before !== after;
  const show = (value: ShownValue | undefined): string => {
    if (value === undefined) return '(unset)';
    return typeof value === 'string' && !quotes && value.trim() === value && value !== ''
      ? value
      : JSON.stringify(value);
  };
  const change = formattingOnly ? 'only comments or formatting changed' : `${show(before)} → ${show(after)}`;
  return `${field}: ${change}${within === undefined ? '' : `  (in ${within})`}`;
}

function detailsOf({ renames, causes, notes }: PoolDiff): string[] {
  const moves = renames.map(({ kind, before, after }) => `${kind} ${before} → ${after}`);
  return [...moves, ...causes.map(formatCause), ...notes.map((note) => `note: ${note}`)].map(oneLine);
}

function summary(pools: readonly PoolDiff[]): string {
  const counts = STATUSES.map(
    (status) => `${pools.filter((pool) => pool.status === status).length} ${status.replace('rolls', 'to roll')}`,
  );
  return `Pools: ${counts.join(', ')}\n`;
}

const sizeOf = ({ status, machines }: PoolDiff): string =>
  machines === undefined || status === 'unchanged' ? '' : ` (${plural(machines, 'machine')})`;

export function formatPools(pools: readonly PoolDiff[], paint: Paint): string {
  const lines = pools.flatMap((pool) => [
    `${paint(STATUS_COLOURS[pool.status], pool.status.padEnd(9))}  ${label(pool)}${sizeOf(pool)}\n`,
    ...detailsOf(pool).map((line) => `    ${line}\n`),
  ]);
  return lines.join('');
}

export function formatDiff({ pools, findings }: Diff, paint: Paint): string {
  return paragraphs(formatPools(pools, paint), formatFindings(findings, paint), summary(pools));
}

/** Inside a fence nothing is markup, and no name can mention anyone. */
function fenced(text: string): string {
  const fence = '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3));
  return `${fence}text\n${text}${fence}\n`;
}

function code(text: string): string {
  return /^[\w ./-]*$/.test(text)
    ? `\`${text}\``
    : `<code>${text.replace(/[^A-Za-z0-9 ]/gu, (char) => `&#${char.codePointAt(0)};`)}</code>`;
}

export function formatDiffMarkdown({ pools, findings }: Diff): string {
  const rows = pools.map(
    (pool) =>
      `| ${code(label(pool))} | ${pool.status === 'unchanged' ? pool.status : `**${pool.status}**`}${sizeOf(pool)} |\n`,
  );
  const details = pools
    .filter((pool) => detailsOf(pool).length > 0)
    .map((pool) => `#### ${code(label(pool))}\n\n${fenced(`${detailsOf(pool).join('\n')}\n`)}`);
  return paragraphs(
    `### ${summary(pools)}`,
    rows.length > 0 ? `| Pool | Effect |\n|---|---|\n${rows.join('')}` : '',
    ...details,
    findings.length > 0 ? `#### Findings\n\n${fenced(formatFindings(findings))}` : '',
  );
}
