import type { Subcommand } from './command.js';

export const SUBCOMMANDS = new Map<string, Subcommand>([
  ['upgrade', { about: 'Upgrade or install a release safely.', load: () => import('./upgrade.js') }],
  ['guard', { about: 'Print an admission policy.', load: () => import('./guard.js') }],
  ['check', { about: 'Report templates and findings, and emit no stream.', load: () => import('./check.js') }],
  ['diff', { about: 'Say which pools would roll between two streams, and why.', load: () => import('./diff.js') }],
  ['embed', { about: 'Write a chart that names its own templates.', load: () => import('./embed.js') }],
  ['flux', { about: "Write the renames as a HelmRelease's postRenderers.", load: () => import('./flux.js') }],
  ['preview', { about: 'Print the machine config that a template yields.', load: () => import('./preview.js') }],
  ['migrate', { about: 'Turn machine.network into Talos 1.12 documents.', load: () => import('./migrate.js') }],
  ['plan', { about: 'Say what an upgrade would do to the live cluster.', load: () => import('./plan.js') }],
  ['adopt', { about: 'Take over a running release with no machine replaced.', load: () => import('./adopt.js') }],
  ['previous', { about: "Print a release's live templates, for --previous.", load: () => import('./previous.js') }],
  ['status', { about: 'Say which live pools are rolling, blocked or stuck.', load: () => import('./status.js') }],
  ['prune', { about: 'Delete old templates that nothing uses.', load: () => import('./prune.js') }],
  ['explain', { about: 'Say what a finding means, and how to mend it.', load: () => import('./explain.js') }],
]);
