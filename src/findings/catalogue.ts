export type Severity = 'error' | 'warning' | 'note';

export interface CatalogueEntry {
  severity: Severity;
  /** Set where no right output exists, so that the finding cannot be ignored. */
  binding?: true;
  meaning: string;
  remedy: string;
}

const entries = {
  'dangling-reference': {
    severity: 'error',
    meaning: 'An object refers to a template of a kind being renamed, and the stream holds no such template.',
    remedy:
      'Correct the name, group or namespace. If another release owns the template, pass `--external NAME`. Helm 3 withholds hooks from a post-renderer, so neither the template nor a Job that creates it can be a hook there.',
  },
  'rbac-mismatch': {
    severity: 'error',
    meaning: 'A Role or ClusterRole rule about templates alone names one that the stream does not hold.',
    remedy:
      'Correct or remove the `resourceNames` entry. If another release owns the template, pass `--external NAME`.',
  },
  'ambiguous-reference': {
    severity: 'error',
    binding: true,
    meaning: 'A reference fits several templates that get different names.',
    remedy: 'Pass `--namespace`, or write the namespace and API group on the reference and the templates.',
  },
  'duplicate-template': {
    severity: 'error',
    binding: true,
    meaning: 'Two templates have one name and different specs.',
    remedy: 'Give each its own name, or remove one.',
  },
  'name-collision': {
    severity: 'error',
    binding: true,
    meaning: 'Two templates with different names would end up with the same one.',
    remedy: 'Rename one of them in the chart. Very long names are cut, so make them differ early.',
  },
  'invalid-template': {
    severity: 'error',
    meaning:
      'A template has no name or no spec, or its spec cannot be hashed exactly: it holds an integer beyond 2^53, an infinite number, or a reference that leads back to itself.',
    remedy: 'Mend the template, or annotate it `talos-hash/skip: "true"` to leave it alone.',
  },
  'unresolved-template': {
    severity: 'error',
    meaning:
      'The name or spec of a template in a heredoc cannot be worked out without running the script, or one script would need several names.',
    remedy:
      'Build the name from literal `env` entries or one plain assignment, keep each run-time value inside one YAML scalar, and give each pool its own heredoc. To leave a Job alone, annotate it `talos-hash/skip: "true"` and pass `--external` for its templates.',
  },
  'rbac-denied': {
    severity: 'error',
    meaning: "The rules that the stream binds to a Job's ServiceAccount cover templates, but would forbid its apply.",
    remedy:
      'Server-side apply needs `patch` and `create`, and both may be pinned by name. Client-side apply needs `get`, and a `create` with no `resourceNames`. If the account has further rights elsewhere, pass `--ignore rbac-denied`.',
  },
  'patch-fails': {
    severity: 'error',
    meaning:
      'A patch does not apply, mostly because its path does not exist at that point. The Machine would get no bootstrap data, or its Server no config.',
    remedy:
      'Correct the path. If a later patch of the same list creates it, give that one a lower `order`. Otherwise use a strategic patch, which creates its own parents.',
  },
  'json-patch-multidoc': {
    severity: 'error',
    meaning:
      'A JSON patch meets a config of several documents, which Talos refuses. Every generated config has several from Talos 1.12. An empty strategic patch, as a false Helm `if` leaves behind, counts as a JSON one.',
    remedy:
      'Use `strategicPatches`, and leave no empty entry. For a provider that is older than `talosVersion`, pass `--provider-version`.',
  },
  'schema-conflict': {
    severity: 'error',
    meaning:
      'A machine config sets one thing twice: in a legacy field and in its typed document, or in two typed documents. The node would refuse it.',
    remedy: 'Keep one. `talos-hash migrate` translates legacy `machine.network`.',
  },
  'invalid-machine-config': {
    severity: 'error',
    meaning:
      'Talos cannot load a config or a patch, or the node would refuse the result: bad YAML, an unknown key or kind, `generateType: none` with no data, an interface with no name, and the like.',
    remedy:
      'Correct what the message names. If your Talos is newer than we know and takes it, pass `--ignore invalid-machine-config`.',
  },
  'talosctl-invalid': {
    severity: 'error',
    meaning: '`talosctl validate` refuses a machine config. Found by `check --talosctl`.',
    remedy:
      'Read the config with `talos-hash preview`. Use a talosctl of the same minor version, and the right `--talos-mode`.',
  },
  'invalid-config-patch': {
    severity: 'error',
    binding: true,
    meaning: 'A TalosConfigPatch, another `talos-hash/v1` document, or the `order` of a patch is not well formed.',
    remedy: 'Correct the field named.',
  },
  'unstable-spec': {
    severity: 'error',
    meaning:
      'Two renders of the same chart and values give a template different names. A random or time-dependent value would replace the pool on every upgrade. Found by `check --chart`.',
    remedy:
      'Take the value from values, or from a Secret at run time. If `lookup` keeps it stable in a real cluster, pass `--ignore unstable-spec`.',
  },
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
  'stale-digest': {
    severity: 'error',
    meaning: 'A template was named by talos-hash, and something edited its spec afterwards. Found with `--as-is`.',
    remedy: 'Run talos-hash last, after anything else that edits the spec.',
  },
  'withheld-hook': {
    severity: 'error',
    meaning:
      'An object that has to be edited is a Helm hook, which Helm 3 never shows a post-renderer. Found by `check --chart` under Helm 3.',
    remedy: 'Make it an ordinary object, or use Helm 4.',
  },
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
  'invalid-yaml': {
    severity: 'error',
    binding: true,
    meaning: 'The input is not text, or a document that may concern a template is not YAML that Kubernetes reads.',
    remedy: 'Mend the line named. `helm template --debug` prints the stream as Helm rendered it.',
  },
  'limit-exceeded': {
    severity: 'error',
    binding: true,
    meaning:
      'The input, a document, its nesting, its alias expansion or a script is past a limit set far above real charts.',
    remedy: 'Look for a loop in the chart that runs away, or split the release.',
  },
  'output-mismatch': {
    severity: 'error',
    binding: true,
    meaning: 'The edited stream, read again, is not what was planned. This is a fault in talos-hash.',
    remedy: 'Write the object in plain block style, with no tags or anchors, and report the case.',
  },
  'unreferenced-template': {
    severity: 'warning',
    meaning: 'Nothing in the stream uses a template, so a consumer elsewhere would be left with the old name.',
    remedy:
      'Render the consumer in the same release, or annotate the template `talos-hash/skip: "true"` to keep its name.',
  },
  'rbac-unknown': {
    severity: 'warning',
    meaning:
      "The stream does not show that a Job may create its template: it binds no rule about templates to the Job's ServiceAccount, or the answer depends on a role or a credential from elsewhere.",
    remedy: 'Render the Role and its binding in the chart, or ignore the code if the rights are granted elsewhere.',
  },
  'unhashed-input': {
    severity: 'warning',
    meaning:
      "A script computes part of a template from the chart's own literals, or edits the heredoc on its way to kubectl. The hash sees neither, so a change there keeps the old name and is rejected.",
    remedy: 'Let Helm compute the value into an `env` entry, or write its literal parts in the heredoc itself.',
  },
  'no-replace-path': {
    severity: 'warning',
    meaning:
      'A template holds run-time values and its script never deletes it. A new address or CA keeps the name, so the apply is rejected and new machines get the old value.',
    remedy: 'When the apply is refused as immutable, delete the template and apply it again.',
  },
  'unmoved-command': {
    severity: 'warning',
    meaning:
      'A kubectl command keeps an old name: it names a template in a way that cannot be followed (a quoted script, a patch, a computed name, a comparison with a listing), or it names a Job that is renamed.',
    remedy:
      "Write a template's name from literal variables, as an argument of a plain kubectl command, and select a Job by a label.",
  },
  'split-link': {
    severity: 'warning',
    meaning:
      'One link is described in both `machine.network.interfaces` and a typed document. The node combines the two, so an edit to one can silently have no effect.',
    remedy: 'Describe it in one place. `talos-hash migrate` translates the legacy form.',
  },
  'patch-overwritten': {
    severity: 'warning',
    meaning: 'A JSON patch replaces a whole branch, and with it something that an earlier patch put there.',
    remedy: 'Write the later patch as a strategic one, which merges, or aim it at a deeper path.',
  },
  'default-dhcp-lost': {
    severity: 'warning',
    meaning:
      'One typed link document turns off default DHCP on every NIC, and this config has neither DHCP nor a default route of its own. The node may get no address.',
    remedy:
      'Add a LinkConfig and a DHCPv4Config for the primary NIC. Ignore it if the platform or a kernel argument supplies the address.',
  },
  'worker-node-taints': {
    severity: 'warning',
    meaning:
      "A worker's config sets `machine.nodeTaints`. Its kubelet may not change its Node's taints, so the update is refused, and the labels with it.",
    remedy: "Use `machine.kubelet.extraConfig.registerWithTaints`, or the MachineDeployment's taints.",
  },
  'restricted-node-label': {
    severity: 'warning',
    meaning:
      "A worker's config sets a `node-role.kubernetes.io` or `node-restriction.kubernetes.io` label. Its kubelet may not, so the update is refused, and the other labels with it.",
    remedy: "Put the label in the MachineDeployment's `spec.template.metadata.labels`.",
  },
  'unused-config-patch': {
    severity: 'warning',
    meaning: 'A TalosConfigPatch selects nothing.',
    remedy: 'Check its selector, kinds and namespace against the labels of the objects.',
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
  'roll-deadlock': {
    severity: 'warning',
    meaning:
      'A roll removes no old machine until a new one is available, and there may be no room for a new one. Found by `plan`.',
    remedy: 'Set the `maxUnavailable` that the finding gives. If there is room, say so with `--capacity POOL=N`.',
  },
  'roll-overprovision': {
    severity: 'warning',
    meaning: 'A roll asks for more machines at once than there may be room for, and the rest queue. Found by `plan`.',
    remedy: 'Lower `maxSurge`. If there is room, say so with `--capacity POOL=N`.',
  },
  'startup-timeout': {
    severity: 'warning',
    meaning:
      "A MachineHealthCheck counts its startup timeout from a Machine's creation, so it would remediate one that is only waiting for room. Found by `plan`.",
    remedy: 'Set `maxSurge: 0` on the pool, or raise the timeout above the length of a roll.',
  },
  'newer-talos-version': {
    severity: 'note',
    meaning:
      'A config is for a Talos version newer than we know. It is judged by the newest rules that we have, and all that they find but `json-patch-multidoc` is a warning.',
    remedy: 'Run `check --talosctl` with a matching talosctl.',
  },
  'helm-final-newline': {
    severity: 'warning',
    meaning:
      'A block scalar ends a document. Helm 4.0 to 4.2.3 can drop its last newline under any post-renderer, which changes what is applied: a TalosControlPlane then replaces its machines. Those versions hand over `|` as `|-`, so under Helm 4 both are reported. The `data` and `strategicPatches` of a renamed TalosConfigTemplate are safe.',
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

export type Code = keyof typeof entries;
export const CATALOGUE: Readonly<Record<Code, CatalogueEntry>> = entries;
export const CODES = Object.keys(entries) as Code[];

export function isCode(text: string): text is Code {
  return Object.hasOwn(entries, text);
}
