import { NEWEST_KNOWN, type Minor } from './config.js';

/** One way in which the bootstrap provider may treat a spec. */
export interface Provider {
  /** The version whose config it generates. */
  contract: Minor;
  /** The Talos library that it is built with. */
  library: Minor;
}

export const MULTI_DOCUMENT_FROM: Minor = 12;
export const STRATEGIC_PATCHES_FROM: Minor = 7;

export function minorOf(talosVersion: string): Minor | undefined {
  const [, major, minor] = /^v?(\d+)\.(\d+)(?:$|\.)/.exec(talosVersion) ?? [];
  if (major === undefined) return undefined;
  return major === '0' ? 0 : major === '1' ? Number(minor) : Infinity;
}

/** The Talos library of each 0.6.x release of the bootstrap provider, by patch number. */
const LIBRARIES_OF_0_6 = [4, 5, 5, 6, 6, 7, 8, 9, 10, 10, 11, 12, 13];

/** The newest Talos that a provider release which we know is built with. */
export const NEWEST_RELEASED: Minor = 13;

/** Undefined for a release that we do not know. */
export function libraryOf(providerVersion: string): Minor | undefined {
  const [, minor = 0, patch = 0] = providerVersion.replace(/^v/, '').split(/[.-]/).map(Number);
  if (minor < 6) return 3;
  if (minor === 6) return LIBRARIES_OF_0_6[patch];
  const alpha = /^v?0\.7\.0-alpha\.([0-2])$/.exec(providerVersion)?.[1];
  return alpha === undefined ? undefined : alpha === '2' ? 13 : 12;
}

export interface PossibleProviders {
  /** What may happen, oldest provider first. */
  likely: [Provider, ...Provider[]];
  /** A provider newer than any that we know. What passes there is not certain to fail, but its own faults do not count. */
  future?: Provider;
}

/** `generates` is false for a config that is given whole, and so depends little on the provider. */
export function possibleProviders(
  stated: Minor | undefined,
  providerVersion: string | undefined,
  generates: boolean,
): PossibleProviders {
  const known = providerVersion === undefined ? undefined : libraryOf(providerVersion);
  if (known !== undefined) return { likely: [{ contract: Math.min(stated ?? known, known), library: known }] };
  if (stated !== undefined && stated > NEWEST_RELEASED) return { likely: [{ contract: stated, library: stated }] };

  const future = { contract: stated ?? NEWEST_KNOWN, library: NEWEST_KNOWN };
  const as = (contract: Minor): Provider => ({ contract, library: NEWEST_RELEASED });
  if (stated !== undefined) return { likely: [as(stated)], future };
  if (providerVersion !== undefined) return { likely: [as(NEWEST_RELEASED)], future };
  if (!generates) return { likely: [as(MULTI_DOCUMENT_FROM)], future };
  return { likely: [as(MULTI_DOCUMENT_FROM - 1), as(MULTI_DOCUMENT_FROM), as(NEWEST_RELEASED)], future };
}
