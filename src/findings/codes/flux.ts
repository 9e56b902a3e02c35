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
      "A string that decides a name ends its document, and the stream does not show whether the controller's Helm drops its last newline. The entry holds either way, but another local Helm may give another name.",
    remedy:
      "Use `--chart` with a local Helm of the controller's minor version, or put a key after the block in the chart.",
  },
  'flux-old-entry': {
    severity: 'note',
    meaning:
      "The entry is right for the Helm that `--helm-version` names, but its guards would fail under one that treats a block's last newline otherwise.",
    remedy: 'Run the same command with `--write` before you upgrade Flux. No name changes.',
  },
  'flux-namesake': {
    severity: 'error',
    binding: true,
    meaning: 'Two objects share their kind and name, as a hook may under Helm. kustomize cannot tell them apart.',
    remedy: 'Set `postRenderStrategy: nohooks` in the HelmRelease, or rename one of them.',
  },
  'flux-entry-too-large': {
    severity: 'error',
    meaning: 'With its entry, the HelmRelease is larger than the 1.5 MiB that etcd stores by default.',
    remedy: 'Use `talos-hash embed`, which needs no entry, or spread the pools over several HelmReleases.',
  },
  'flux-substitution': {
    severity: 'warning',
    meaning:
      'A `${VAR}` in the values of a HelmRelease reaches a guard. If a Flux Kustomization substitutes it, the chart renders something else and the guard fails.',
    remedy: 'Render with the substituted values and pass `--rendered`, or write those values out.',
  },
} satisfies Record<string, CatalogueEntry>;
