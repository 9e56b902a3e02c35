export type Severity = 'error' | 'warning' | 'note';

export interface CatalogueEntry {
  severity: Severity;
  /** Set where no right output exists, so that the finding cannot be ignored. */
  cannotBeIgnored?: true;
  meaning: string;
  remedy: string;
}
