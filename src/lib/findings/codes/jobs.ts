import type { CatalogueEntry } from '../entry.js';

export const JOB_CODES = {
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
  'unexamined-script': {
    severity: 'warning',
    meaning:
      'A script takes too many steps to search for `unhashed-input` and `unmoved-command`. Its names are not affected.',
    remedy: 'Split the script, or assign each variable in fewer places.',
  },
} satisfies Record<string, CatalogueEntry>;
