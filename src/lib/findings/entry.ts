export type Severity = 'error' | 'warning' | 'note';

/** What `talos-hash explain CODE` and docs/findings.md say about one code. */
export interface CatalogueEntry {
  severity: Severity;
  /** Set for a code after which no output could be right. */
  cannotBeIgnored?: true;
  meaning: string;
  remedy: string;
}
