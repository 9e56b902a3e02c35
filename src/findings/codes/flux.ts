import type { CatalogueEntry } from '../entry.js';

export const FLUX_CODES = {
  'stale-patches': {
    severity: 'error',
    binding: true,
    meaning: "A HelmRelease's patches are not what its chart and values give now. Found by `flux --check`.",
    remedy: 'Run the same command with `--write`, and commit the result.',
  },
  'secret-in-patch': {
    severity: 'error',
    meaning:
      "A Flux guard would copy a secret into Git: the patches depend on a Secret's values, or may do so and the chart renders with no other values, or hold a literal credential that the HelmRelease does not hold.",
    remedy:
      'Let a Job read the value from a Secret at run time. Move values that are no secret from the Secret to a ConfigMap. If the HelmRelease is stored encrypted, or the value is no secret, pass `--ignore secret-in-patch`.',
  },
  'opaque-in-patch': {
    severity: 'warning',
    meaning:
      "A Flux guard would copy text into Git that may hold a secret, and that the HelmRelease does not hold: a file's content, a variable of unknown purpose, or a string that looks random.",
    remedy: 'Read the patch before you commit it. If the text is no secret, pass `--ignore opaque-in-patch`.',
  },
  'flux-newline-guess': {
    severity: 'warning',
    meaning:
      "A guarded string ends its document, and the stream does not show for certain whether the controller's Helm drops its last newline. A wrong guess fails the release as stale.",
    remedy:
      "Use `--chart` with a local Helm of the controller's minor version, or put a key after the block in the chart.",
  },
  'flux-substitution': {
    severity: 'warning',
    meaning:
      'A `${VAR}` in the values of a HelmRelease reaches a guard. If a Flux Kustomization substitutes it, the chart renders something else and the guard fails.',
    remedy: 'Render with the substituted values and pass `--rendered`, or write those values out.',
  },
} satisfies Record<string, CatalogueEntry>;
