import type { CatalogueEntry } from '../entry.js';

export const HELM_CODES = {
  'withheld-hook': {
    severity: 'error',
    meaning:
      'An object that has to be edited is a Helm hook, which Helm 3 never shows a post-renderer. Found by `check --chart` under Helm 3.',
    remedy: 'Make it an ordinary object, or use Helm 4.',
  },
  'helm-final-newline': {
    severity: 'error',
    meaning:
      "A block scalar ends the document of a pool or a template. Helm 4.0 to 4.2.3 can drop its last newline under any post-renderer, and a control plane then replaces its machines. It is an error when Helm 4 hands over a pool's block without the newline, which includes `|-`, and otherwise a warning. The `data` and `strategicPatches` of a renamed TalosConfigTemplate are safe, and so is everything under `upgrade`.",
    remedy:
      'Put a comment line, or another key, after the block. If the live text has lost its newline already, also write `|-`, since getting it back would replace the machines too.',
  },
  'helm-folded-block': {
    severity: 'error',
    meaning:
      "A folded (`>`) block has an indented line, or a pool's block ends in blank lines. Helm 4 adds blank lines to it around any post-renderer, so the spec, and a name hashed from it, differ between Helm 3 and Helm 4. It is an error when Helm 4 hands over a pool with one, and otherwise a warning.",
    remedy: 'Write the block as a literal (`|`), or in double quotes. In a running release, copy the live text.',
  },
  'helm-empty-value': {
    severity: 'warning',
    meaning:
      "A key in a flow mapping of a template's spec has no value, as in `{a: , b: 1}`. Helm 3 hands it over as null and Helm 4 as an empty string, so the name differs between them. Under Helm 4 it can no longer be seen.",
    remedy: 'Write `null` or `""`, or leave the key out.',
  },
} satisfies Record<string, CatalogueEntry>;
