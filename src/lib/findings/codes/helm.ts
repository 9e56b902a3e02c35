import type { CatalogueEntry } from '../entry.js';

export const HELM_CODES = {
  'withheld-hook': {
    severity: 'error',
    meaning:
      'An object that has to be edited is a Helm hook, which Helm 3 never shows a post-renderer. Found by `check --chart` under Helm 3.',
    remedy: 'Make it an ordinary object, or use Helm 4.',
  },
  'helm-final-newline': {
    severity: 'warning',
    meaning:
      'A block scalar ends a document. Helm 4.0 to 4.2.3 can drop its last newline under any post-renderer, which changes what is applied: a TalosControlPlane then replaces its machines. Under Helm 4 only a block that arrives without it is reported, which includes `|-`. The `data` and `strategicPatches` of a renamed TalosConfigTemplate are safe.',
    remedy: 'Put another key, or a comment line, after the block.',
  },
  'helm-folded-block': {
    severity: 'warning',
    meaning:
      'A folded (`>`) block has an indented line. Helm 4 adds blank lines to it before any post-renderer sees it, so the spec, and a name hashed from it, differ between Helm 3 and Helm 4.',
    remedy: 'Write the block as a literal (`|`).',
  },
  'helm-empty-value': {
    severity: 'warning',
    meaning:
      "A key in a flow mapping of a template's spec has no value, as in `{a: , b: 1}`. Helm 3 hands it over as null and Helm 4 as an empty string, so the name differs between them. Under Helm 4 it can no longer be seen.",
    remedy: 'Write `null` or `""`, or leave the key out.',
  },
} satisfies Record<string, CatalogueEntry>;
