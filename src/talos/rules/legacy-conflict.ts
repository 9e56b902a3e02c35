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
};
