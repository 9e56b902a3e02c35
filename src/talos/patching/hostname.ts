// What the bootstrap provider does for `hostname.source`.
import { getIn, setIn } from '../../lib/json.js';
import { GENERATED, replacePlaceholders } from '../../lib/placeholder.js';
import { legacyDocument, typedDocument, type Config, type Minor } from '../config.js';
import { minorOf, supports } from '../known-versions.js';

/** The provider's last strategic patch, from Talos 1.12. */
export const HOSTNAME_CONFIG = typedDocument('HostnameConfig', { auto: 'off', hostname: GENERATED });

const SEMANTIC_VERSION = /^v?\d+\.\d+(\.\d+)?(-[\da-z.-]+)?(\+[\da-z.-]+)?$/i;

/**
 * The provider chooses by the text of `talosVersion` alone, which must be a semantic version from 1.12.0-beta.0 on. So
 * an unset one, or `v1.12.x`, gets the hostname in machine.network whatever config was generated.
 */
export function usesHostnameConfig(talosVersion: string, library: Minor): boolean {
  const version = replacePlaceholders(talosVersion, () => '0');
  const isRead = SEMANTIC_VERSION.test(version) && !/^v?1\.12\.0-alpha/.test(version);
  return isRead && supports(Math.min(minorOf(version) ?? 0, library), 'multipleDocuments');
}

/** With no hostname to put there, the provider still makes machine.network, which a JSON patch may then need. */
export function withLegacyHostname(config: Config, hostname: string | undefined): Config {
  return config.map((document) => {
    if (document !== legacyDocument(config)) return document;
    const withNetwork = setIn(document, ['machine', 'network'], getIn(document, 'machine', 'network') ?? {});
    return hostname === undefined ? withNetwork : setIn(withNetwork, ['machine', 'network', 'hostname'], hostname);
  });
}
