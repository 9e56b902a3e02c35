import type { Path } from '../json.js';

// Apart from document.ts, since the library's types reach this one and must not need the yaml package.

/** A `|` or `>` scalar. Helm 4 does not carry all of them through unchanged. */
export interface BlockScalar {
  path: Path;
  folded: boolean;
  value: string;
}
