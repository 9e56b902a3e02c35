import { memoized } from '../lib/collections.js';
import type { Minor } from './config.js';
import type { Behaviour } from './version.js';
import { VERSIONS } from './versions/all.js';

/** The newest version whose rules we know. */
export const NEWEST_KNOWN: Minor = Math.max(...VERSIONS.map(({ minor }) => minor));

export const firstVersionWith = memoized(
  (behaviour: Behaviour): Minor =>
    VERSIONS.find(({ newBehaviours }) => newBehaviours?.includes(behaviour))?.minor ?? Infinity,
);

export function supports(version: Minor, behaviour: Behaviour): boolean {
  return version >= firstVersionWith(behaviour);
}

/** The last version for which a rule holds. Undefined if no version has ended it. */
export const lastVersionOfRule = memoized((id: string): Minor | undefined => {
  const ending = VERSIONS.find(({ endedRules }) => endedRules?.includes(id));
  return ending && ending.minor - 1;
});

/** 12 for `v1.12.3` or `1.12`. Undefined for text that is no version. */
export function minorOf(talosVersion: string): Minor | undefined {
  const [, major, minor] = /^v?(\d+)\.(\d+)(?:$|\.)/.exec(talosVersion) ?? [];
  if (major === undefined) return undefined;
  return major === '0' ? 0 : major === '1' ? Number(minor) : Infinity;
}
