import type { Path } from '../json.js';

// This is not in document.ts, because our published types import it and must not depend on the yaml package.

/** A `|` or `>` scalar. Helm 4 does not carry all of them through unchanged. */
export interface BlockScalar {
  path: Path;
  folded: boolean;
  value: string;
}
