import { groupBy, unique } from '../../lib/collections.js';
import type { Finding } from '../../lib/findings/finding.js';
import type { Report, TemplateReport } from '../../render/results.js';
import { plural } from '../../lib/text.js';
import { formatFindings, oneLine, paragraphs, placeOf, table, type Paint } from '../../lib/format.js';

function templateTable(templates: readonly TemplateReport[]): string {
  const rows = templates.map(({ kind, namespace, sourceName, name, managed, consumers }) => [
    kind,
    namespace === null ? sourceName : `${namespace}/${sourceName}`,
    managed ? name : '(left alone)',
    unique(consumers.map((consumer) => `${consumer.kind}/${consumer.name}`)).join(', ') || '(none)',
  ]);
  return table([['KIND', 'SOURCE NAME', 'NAME', 'CONSUMERS'], ...rows]);
}

function summary({ templates, findings }: Report): string {
  const count = (severity: string): string =>
    plural(findings.filter((finding) => finding.severity === severity).length, severity);
  return `${plural(templates.length, 'template')}, ${count('error')}, ${count('warning')}\n`;
}

export function formatCheck(report: Report, paint: Paint): string {
  const tables = [...groupBy(report.templates, ({ run }) => run)].map(
    ([run, templates]) =>
      (run === undefined ? '' : `${paint('bold', `[${oneLine(run)}]`)}\n`) + templateTable(templates),
  );
  return paragraphs(
    ...tables,
    formatFindings(report.findings, paint),
    paint(report.ok ? 'green' : 'red', summary(report)),
  );
}

export interface FileLine {
  file?: string;
  line?: number;
}

/** Workflow commands, which GitHub shows as annotations on the pull request. */
export function formatGithub(report: Report, locate: (finding: Finding) => FileLine): string {
  const escape = (text: string, special: RegExp): string => text.replace(special, encodeURIComponent);
  const commands = report.findings.map((finding) => {
    const properties = Object.entries({ ...locate(finding), title: `talos-hash ${finding.code}` })
      .filter(([, value]) => value !== undefined)
      .map(([key, value]) => `${key}=${escape(String(value), /[%\r\n:,]/g)}`);
    const message = [finding.message, placeOf(finding), `fix: ${finding.fix}`].filter(Boolean).map(oneLine).join('\n');
    return `::${finding.severity.replace('note', 'notice')} ${properties.join(',')}::${escape(message, /[%\n]/g)}\n`;
  });
  return commands.join('') + summary(report);
}
