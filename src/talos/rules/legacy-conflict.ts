import type { Minor } from '../config.js';
import { generatedConfig } from '../generated-config.js';
import { headerOf } from '../schema/documents.js';
import { conflictsOf, countsAsSet } from '../validation/conflicts.js';
import { at } from '../validation/lookup.js';
import { deletionOf, type Fault, type Rule } from '../validation/rule.js';
import { VERSIONS } from '../versions/all.js';

function adviceFor(field: string, kind: string, talos: Minor): Partial<Fault> {
  if (kind === 'HostnameConfig') {
    const fix = `drop ${field}, and name the machine with hostname.source or in HostnameConfig (with auto: "off"), which Talos generates from 1.12.`;
    return { fix, patch: deletionOf(kind) };
  }
  const migrates = /^machine\.network\.(?!kubespan)/.test(field)
    ? '; talos-hash migrate translates the legacy form'
    : '';
  const isGeneratedBy = (minor: Minor): boolean =>
    generatedConfig('controlplane', minor).some((document) => document.kind === kind);
  const first = VERSIONS.find(({ minor }) => isGeneratedBy(minor));
  return {
    fix:
      first && isGeneratedBy(talos)
        ? `set it in ${kind}, which Talos generates from 1.${first.minor}${migrates}. Or state an older talosVersion.`
        : `keep one of the two${migrates}.`,
  };
}

export const legacyConflict: Rule = {
  id: 'legacy-conflict',
  code: 'schema-conflict',
  meaning: 'A field of the v1alpha1 document stands beside the typed document that replaces it.',
  fix: 'keep one of the two.',
  source: 'siderolabs/talos, V1Alpha1ConflictValidate in pkg/machinery/config/types',
  find: ({ config, legacy, talos }) =>
    config.flatMap((document) => {
      const kind = headerOf(document, 'kind');
      return conflictsOf(document)
        .filter((field) => countsAsSet(field, at(legacy, field)))
        .map((field) => ({ says: `sets ${field} beside a ${kind} document`, ...adviceFor(field, kind, talos) }));
    }),
  examples: {
    fails: [
      'machine: {network: {hostname: a}}',
      'machine: {features: {stableHostname: true}}',
      {
        patches: [
          'machine: {network: {searchDomains: [a]}}',
          '{apiVersion: v1alpha1, kind: ResolverConfig, nameservers: [{address: 1.1.1.1}]}',
        ],
      },
      {
        patches: [
          'machine: {network: {nameservers: [8.8.8.8]}}',
          '{apiVersion: v1alpha1, kind: ResolverConfig, nameservers: [{address: 1.1.1.1}]}',
        ],
      },
      {
        patches: [
          'machine: {network: {disableSearchDomain: true}}',
          '{apiVersion: v1alpha1, kind: ResolverConfig, nameservers: [{address: 1.1.1.1}]}',
        ],
      },
      {
        patches: [
          'machine: {time: {disabled: true}}',
          '{apiVersion: v1alpha1, kind: TimeSyncConfig, ntp: {servers: [a]}}',
        ],
      },
      {
        patches: [
          'machine: {time: {servers: [b]}}',
          '{apiVersion: v1alpha1, kind: TimeSyncConfig, ntp: {servers: [a]}}',
        ],
      },
      {
        patches: [
          'machine: {time: {bootTimeout: 1m}}',
          '{apiVersion: v1alpha1, kind: TimeSyncConfig, ntp: {servers: [a]}}',
        ],
      },
      {
        patches: [
          'machine: {systemDiskEncryption: {state: {provider: luks2, keys: [{nodeID: {}, slot: 0}]}}}',
          '{apiVersion: v1alpha1, kind: VolumeConfig, name: STATE, encryption: {provider: luks2, keys: [{nodeID: {}, slot: 0}]}}',
        ],
      },
      {
        patches: [
          'machine: {systemDiskEncryption: {ephemeral: {provider: luks2, keys: [{nodeID: {}, slot: 0}]}}}',
          '{apiVersion: v1alpha1, kind: VolumeConfig, name: EPHEMERAL, encryption: {provider: luks2, keys: [{nodeID: {}, slot: 0}]}}',
        ],
      },
      {
        talosVersion: 'v1.13',
        patches: [
          'machine: {network: {kubespan: {enabled: true}}}',
          '{apiVersion: v1alpha1, kind: KubeSpanConfig, enabled: true}',
        ],
      },
      { talosVersion: 'v1.14', patches: ['machine: {kubelet: {extraArgs: {v: "2"}}}'] },
      { talosVersion: 'v1.14', patches: ['machine: {nodeLabels: {a: b}}'] },
      { talosVersion: 'v1.14', patches: ['cluster: {network: {dnsDomain: a}}'] },
      { talosVersion: 'v1.14', patches: ['machine: {features: {hostDNS: {enabled: true}}}'] },
    ],
    passes: [
      {
        patches: [
          'machine: {network: {nameservers: [a], disableSearchDomain: false}, features: {stableHostname: false}, time: {disabled: false, bootTimeout: 0s}}',
          '{apiVersion: v1alpha1, kind: ResolverConfig, nameservers: [{address: 1.1.1.1}]}',
          '{apiVersion: v1alpha1, kind: TimeSyncConfig, ntp: {servers: [a]}}',
        ],
      },
      {
        patches: [
          'machine: {systemDiskEncryption: {ephemeral: {provider: luks2, keys: [{nodeID: {}, slot: 0}]}}}',
          '{apiVersion: v1alpha1, kind: VolumeConfig, name: EPHEMERAL, provisioning: {maxSize: 9GB}}',
        ],
      },
      {
        talosVersion: 'v1.14',
        patches: [
          '{apiVersion: v1alpha1, kind: KubeletConfig, extraArgs: {v: "2"}}',
          '{apiVersion: v1alpha1, kind: KubeNodeConfig, labels: {a: b}}',
        ],
      },
    ],
  },
};
