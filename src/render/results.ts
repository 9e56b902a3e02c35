import type { Finding, ResourceName } from '../lib/findings/finding.js';

export interface Consumer extends ResourceName {
  path: string;
}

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

export interface Report {
  /** No finding fails the run. */
  ok: boolean;
  findings: Finding[];
  templates: TemplateReport[];
}
