import type { Rule } from '../validation/rule.js';

export const configAheadOfImage: Rule = {
  id: 'config-ahead-of-image',
  code: 'node-cannot-start',
  meaning: 'The config has a field or a document that its installer image is too old to read.',
  fix: "state the image's version in talosVersion, or use a newer image.",
  source: 'siderolabs/cluster-api-control-plane-provider-talos, issue 177',
  find: ({ image, required: newest, isMetal }) => [
    image !== undefined &&
      newest.since > image && {
        says: `has ${newest.what()}, from Talos 1.${newest.since}, and installs Talos 1.${image}, which cannot read it`,
        // A cloud boots its own image, and uses this one only to upgrade.
        isDoubtful: !isMetal,
      },
  ],
  examples: {
    fails: ['machine: {install: {image: "ghcr.io/siderolabs/installer:v1.10.6"}}'],
    passes: [
      { talosVersion: 'v1.11', patches: ['machine: {install: {image: "ghcr.io/siderolabs/installer:v1.10.6"}}'] },
    ],
  },
};
