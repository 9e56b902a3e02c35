import type { CatalogueEntry } from '../entry.js';

export const POOL_CODES = {
  'immutable-change': {
    severity: 'error',
    meaning:
      "A template's spec changes while its name does not, so the change is rejected or never arrives. Found by `diff` and `plan`, with `--as-is` or for a skipped or pinned template.",
    remedy: 'Hash the whole spec into the name, not a chosen list of values, or let talos-hash name the template.',
  },
  'drifted-template': {
    severity: 'error',
    meaning:
      "A live template's spec does not fit its hashed name. Helm 3 would leave it as it is, and machines would get a config that no chart rendered. Found by `plan`; a warning for one that is on its way out.",
    remedy: 'Delete the live template, so that the upgrade or the Job creates it again.',
  },
  'outside-consumer': {
    severity: 'warning',
    meaning:
      'A live object that is not in the render uses a template that the render renames, and would stay on the old one. Found by `plan`.',
    remedy: 'Move the object into the chart, or update it after the upgrade.',
  },
  'outgoing-deleted': {
    severity: 'warning',
    meaning:
      'The upgrade would delete a template that the outgoing MachineSet still names, so a machine lost during the roll could not be replaced. Found by `plan`.',
    remedy: 'Run `talos-hash adopt`, or annotate the live template `helm.sh/resource-policy: keep`.',
  },
  'unknown-field': {
    severity: 'error',
    meaning:
      "A Cluster API object has a field that its API version lacks, so the server drops the field or refuses the object. Found by `check`, `diff` and `plan`. It is a warning, unless the cluster's own CRD shows that a machine's config would lose the field.",
    remedy: 'Correct its spelling or its place, or write it as that API version does.',
  },
  'not-followed': {
    severity: 'warning',
    meaning:
      'A stream holds a Flux Kustomization or ResourceSet, or an Argo CD Application or ApplicationSet. What that deploys was not looked at, so there is no all-clear, and `--fail-on` does not pass. Found by `diff` and `plan`.',
    remedy: 'Compare what it builds. If it deploys no pool, annotate it `talos-hash/ignore: not-followed`.',
  },
  'empty-stream': {
    severity: 'warning',
    meaning:
      'The stream holds no Kubernetes object, which is what a Helm that failed leaves in a pipe. Found by `check`.',
    remedy: 'See that the render succeeded.',
  },
  'version-skew': {
    severity: 'warning',
    meaning:
      'A worker is a minor version of Kubernetes ahead of its control plane or more than three behind, so Cluster API creates no machine for it; or a control plane skips a minor version or goes back one. Found by `check`, `diff` and `plan`.',
    remedy: 'Upgrade the control plane first, one minor version at a time.',
  },
  'unknown-release': {
    severity: 'warning',
    meaning:
      'No object of the render is live, while its Cluster has other pools. If they belong to the same release, the upgrade deletes them. Found by `plan`.',
    remedy: 'Name the Helm release with `--release`.',
  },
  'roll-deadlock': {
    severity: 'warning',
    meaning:
      'A roll removes no old machine until a new one is available, and there is no room for a new one. Found by `plan`, from `--capacity`, a Machine that waits for a host, or the free servers of Sidero.',
    remedy: 'Set the `maxUnavailable` that the finding gives. If there is room, say so with `--capacity POOL=N`.',
  },
  'endless-roll': {
    severity: 'warning',
    meaning:
      "A TalosControlPlane cannot finish a roll under version 0.5.12 of Sidero's provider. An empty `configPatches` or `strategicPatches` makes every machine look outdated, so the provider replaces them over and over. With one replica and a `maxSurge` of 0 or any percentage, it replaces none.",
    remedy: 'Leave an empty list out of the chart. Give a single replica `maxSurge: 1`.',
  },
  'roll-overprovision': {
    severity: 'warning',
    meaning: 'A roll asks for more machines at once than there is room for, and the rest queue. Found by `plan`.',
    remedy: 'Lower `maxSurge`. If there is room, say so with `--capacity POOL=N`.',
  },
  'startup-timeout': {
    severity: 'warning',
    meaning:
      "A MachineHealthCheck counts its startup timeout from a Machine's creation, so it would remediate one that is only waiting for room. Found by `plan`.",
    remedy: 'Set `maxSurge: 0` on the pool, or raise the timeout above the length of a roll.',
  },
} satisfies Record<string, CatalogueEntry>;
