import type { Finding, ResourceName } from './findings/finding.js';
import { describe } from './kube/identity.js';

export type Colour = 'red' | 'yellow' | 'green' | 'cyan' | 'bold';
/** Colours text for a terminal. */
export type Paint = (colour: Colour, text: string) => string;
export const NO_PAINT: Paint = (_, text) => text;

const SEVERITY_COLOURS = { error: 'red', warning: 'yellow', note: 'cyan' } as const;

/** Controls, and what shows as nothing or reorders the text around it, such as U+202E. */
const INVISIBLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

/** Spelled as in JSON. */
function escaped(char: string): string {
  return char.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Names come from the chart, so a control character in one must not reach a terminal or start a line of a CI log. */
export function oneLine(text: string): string {
  return text.replace(INVISIBLE, escaped);
}

/** For a whole output: its line ends, tabs and colours stay. */
export function visible(text: string): string {
  return text.replace(INVISIBLE, (char) => ('\n\t\u001b'.includes(char) ? char : escaped(char)));
}

export function label({ kind, namespace, name }: ResourceName): string {
  return oneLine(describe({ kind, namespace: namespace ?? undefined, name: name ?? undefined }));
}

export function table(rows: readonly (readonly string[])[], indent = ''): string {
  const cells = rows.map((row) => row.map(oneLine));
  const widths =
    cells[0]?.map((_, column) => cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0)) ?? [];
  return cells
    .map(
      (row) =>
        `${indent}${row
          .map((cell, column) => cell.padEnd(widths[column] ?? 0))
          .join('  ')
          .trimEnd()}\n`,
    )
    .join('');
}

/** For example: `pool.yaml (stream line 41), spec.template.spec.bootstrap.configRef.name: "edge"`. */
export function placeOf({ run, source, line, path, value }: Finding): string {
  const streamLine = line === null ? '' : `stream line ${line}`;
  const file = source === null ? streamLine : source + (streamLine && ` (${streamLine})`);
  const field = path === undefined ? '' : path + (value === undefined ? '' : `: ${JSON.stringify(value)}`);
  return (run === undefined ? '' : `[${run}] `) + [file, field].filter(Boolean).join(', ');
}

export function formatFindings(findings: readonly Finding[], paint = NO_PAINT): string {
  const format = (finding: Finding): string => {
    const { severity, code, rule, message, fix } = finding;
    const details = [placeOf(finding), rule ? `rule: ${rule}` : '', `fix: ${fix}`]
      .filter(Boolean)
      .map((line) => `  ${oneLine(line)}\n`);
    return `${paint(SEVERITY_COLOURS[severity], `${severity}[${code}]`)}: ${oneLine(message)}\n${details.join('')}`;
  };
  return findings.map(format).join('\n');
}

/** Blocks of lines, with a blank line between those that are not empty. */
export function paragraphs(...blocks: string[]): string {
  return blocks.filter(Boolean).join('\n');
}

/** Indents each line of a message but the first. */
export function indented(message: string): string {
  return message.split(/\r?\n/).map(oneLine).join('\n  ');
}

export function formatJson(value: object): string {
  return `${visible(JSON.stringify(value, null, 2))}\n`;
}
