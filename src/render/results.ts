import type { Finding, ResourceName } from '../lib/findings/finding.js';

/** An object that names a template, and the field in which it does: `spec.template.spec.bootstrap.configRef.name`. */
export interface Consumer extends ResourceName {
  path: string;
}

/** One template of the report. `sourceName` is the chart's name for it, and `name` the one in the output. */
export interface TemplateReport {
  kind: string;
  namespace: string | null;
  sourceName: string;
  name: string;
  /** 64 hex digits; null for a template that cannot be hashed. */
  digest: string | null;
  /** False for a template that is left alone. */
  managed: boolean;
  consumers: Consumer[];
  /** The file, or the values file, that `check` found it with. */
  run?: string;
}

/** What `--format json` and `--report` print, and what the library returns. */
export interface Report {
  /** No finding fails the run. */
  ok: boolean;
  findings: Finding[];
  templates: TemplateReport[];
}
