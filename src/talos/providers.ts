import type { Minor } from './config.js';
import { firstVersionWith, NEWEST_KNOWN } from './known-versions.js';
import { VERSIONS } from './versions/all.js';

/**
 * The bootstrap provider, as far as it decides what becomes of one spec. For `talosVersion: v1.11`, provider 0.6.12 is
 * `{ contract: 11, library: 13 }`: it generates a config for Talos 1.11, and reads and patches it as Talos 1.13 does.
 */
export interface Provider {
  /** The version whose config it generates, which Talos calls the version contract. */
  contract: Minor;
  /** The version of the Talos library that it is built with. */
  library: Minor;
}

/** The providers that a spec may meet, since a stream does not say which one the cluster runs. */
export interface PossibleProviders {
  /** Oldest first. */
  likely: [Provider, ...Provider[]];
  /**
   * One that is not released yet. A config that it accepts is not certain to fail, but what it refuses is not
   * reported.
   */
  future?: Provider;
}

/** The newest Talos library in any release of the provider that we know. */
export const NEWEST_RELEASED: Minor = VERSIONS.findLast(({ providerReleases }) => providerReleases)?.minor ?? 0;

/** The Talos library of a release of the provider. Undefined for a release that we do not know. */
export function libraryOf(providerVersion: string): Minor | undefined {
  const release = providerVersion.replace(/^v/, '');
  const [, minor = 0, patch = 0] = release.split(/[.-]/).map(Number);
  const builtInto = (name: string): Minor | undefined =>
    VERSIONS.find(({ providerReleases }) => providerReleases?.includes(name))?.minor;
  return minor < 6 ? builtInto('0.5 and older') : (builtInto(release) ?? builtInto(`0.${minor}.${patch}`));
}

/**
 * `stated` is the spec's `talosVersion`. A config that is not generated is given whole, and depends little on the
 * provider.
 */
export function possibleProviders(
  stated: Minor | undefined,
  providerVersion: string | undefined,
  isGenerated: boolean,
): PossibleProviders {
  const known = providerVersion === undefined ? undefined : libraryOf(providerVersion);
  if (known !== undefined) return { likely: [{ contract: Math.min(stated ?? known, known), library: known }] };
  if (stated !== undefined && stated > NEWEST_RELEASED) return { likely: [{ contract: stated, library: stated }] };

  const future = { contract: stated ?? NEWEST_KNOWN, library: NEWEST_KNOWN };
  const generating = (contract: Minor): Provider => ({ contract, library: NEWEST_RELEASED });
  if (stated !== undefined) return { likely: [generating(stated)], future };
  if (providerVersion !== undefined) return { likely: [generating(NEWEST_RELEASED)], future };
  const firstMultiple = firstVersionWith('multipleDocuments');
  if (!isGenerated) return { likely: [generating(firstMultiple)], future };
  // The last version that generates one document stands for all before it.
  const later = VERSIONS.filter(({ minor }) => minor >= firstMultiple && minor <= NEWEST_RELEASED);
  return { likely: [generating(firstMultiple - 1), ...later.map(({ minor }) => generating(minor))], future };
}
