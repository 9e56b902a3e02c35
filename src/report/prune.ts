import { label, oneLine, paragraphs, table } from './text.js';

export interface Reason {
  code:
    | 'referenced'
    | 'named-by-job'
    | 'in-release'
    | 'release-unsettled'
    | 'release-unreadable'
    | 'topology-owned'
    | 'skipped'
    | 'terminating'
    | 'too-young'
    | 'keep-last'
    | 'changed'
    | 'stopped'
    | 'unused';
  message: string;
}

/** `unknown`: the deletion was asked for, and not confirmed. */
export type Action = 'keep' | 'would-delete' | 'deleted' | 'gone' | 'unknown';

export interface PrunedTemplate {
  kind: string;
  namespace: string | null;
  name: string | null;
  uid: string;
  action: Action;
  reasons: Reason[];
}

export interface PruneReport {
  context: string;
  /** Null for every namespace. */
  namespace: string | null;
  dryRun: boolean;
  /** False when some consumers in other namespaces could not be looked for. */
  sawAllNamespaces: boolean;
  /** What stopped the deletions. */
  error: string | null;
  templates: PrunedTemplate[];
}

function summaryOf({ templates, dryRun }: PruneReport): string {
  if (templates.length === 0) return 'No template bears the label talos-hash/managed.\n';
  const count = (action: Action): number => templates.filter((each) => each.action === action).length;
  if (!dryRun) return `${count('deleted')} deleted, ${count('keep')} kept.\n`;
  const advice = count('would-delete') > 0 ? ' Nothing was deleted: pass --yes to do so.' : '';
  return `${count('would-delete')} to delete, ${count('keep')} to keep.${advice}\n`;
}

export function formatPrune(report: PruneReport): string {
  const rows = report.templates.map((template) => [
    template.action.replace('-', ' '),
    label(template),
    template.reasons.map(({ message }) => message).join('; '),
  ]);
  const blind = `This account cannot list every consumer outside the namespace ${oneLine(report.namespace ?? '')}.\n`;
  return paragraphs(table(rows), (report.sawAllNamespaces ? '' : blind) + summaryOf(report));
}
