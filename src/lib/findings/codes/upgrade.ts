import type { CatalogueEntry } from '../entry.js';

export const UPGRADE_CODES = {
  'server-refusal': {
    severity: 'error',
    meaning:
      'The API server refuses an object in a dry run, so Helm would fail with half of the release applied. Found by `upgrade`.',
    remedy:
      'Mend the object. If a hook or an earlier object of the same upgrade removes the obstacle, pass `--ignore server-refusal`.',
  },
} satisfies Record<string, CatalogueEntry>;
