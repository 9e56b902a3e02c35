import { at, isUnset, textOf } from '../validation/lookup.js';
import type { Rule } from '../validation/rule.js';
import { componentSettings } from '../validation/sections.js';
import { VERSIONS } from '../versions/all.js';

export const kubernetesVersion: Rule = {
  id: 'kubernetes-version',
  code: 'node-cannot-start',
  meaning: 'The Kubernetes version is outside the six that this Talos supports. The node refuses the config.',
  fix: 'change one of the two versions.',
  source: 'siderolabs/talos, pkg/machinery/compatibility',
  since: 11,
  find(node) {
    const { image, talos, spec } = node;
    const supported = VERSIONS.find(({ minor }) => minor === talos)?.kubernetes;
    if (!supported || (image === undefined && isUnset(at(spec, 'talosVersion')))) return [];
    const tags = componentSettings(node, 'image')
      .filter(({ component }) => component === 'kubelet')
      .flatMap(({ value }) => textOf(value)?.split(':v').slice(1) ?? []);
    const { oldest, newest } = supported;
    return (tags.length > 0 ? tags : node.kubernetesVersions).map((version) => {
      const minor = Number(/^v?1\.(\d+)/.exec(version)?.[1]);
      // A talosVersion older than the node is usual, so only the image can show that Kubernetes is too new.
      const isOutside = minor < oldest || (minor > newest && image === talos);
      return (
        isOutside && {
          says: `is for Kubernetes 1.${minor}, and Talos 1.${talos} takes 1.${oldest} to 1.${newest}`,
          isDoubtful: true,
        }
      );
    });
  },
  examples: {
    fails: [
      'machine: {kubelet: {image: "a:v1.29.1"}}',
      {
        kubernetesVersion: 'v1.36.0',
        patches: ['machine: {install: {image: "ghcr.io/siderolabs/installer:v1.12.1"}}'],
      },
    ],
    passes: ['machine: {kubelet: {image: "a:v1.36.0"}}'],
  },
};
