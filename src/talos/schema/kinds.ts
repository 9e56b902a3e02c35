import { lazy, memoized } from '../../lib/collections.js';
import type { Minor } from '../config.js';
import { KIND_AREAS, type KindDefinition, type TalosVersion } from '../version.js';
import { VERSIONS } from '../versions/all.js';
import { withFieldChanges } from './field-changes.js';
import { FIRST_LEGACY_SHAPE } from './legacy-shape.js';
import { record, TEXT, type RecordShape, type VersionRange } from './shape.js';

/** A kind of typed document, such as LinkConfig. Every document of a machine config is typed but the v1alpha1 one. */
export interface Kind extends Omit<KindDefinition, 'fields'>, VersionRange {
  /** The fields of all versions, each with the versions that have it. */
  readonly shape: () => RecordShape;
}

export function kindsOf(versions: readonly TalosVersion[]): ReadonlyMap<string, Kind> {
  const kinds = new Map<string, Kind>();
  for (const area of KIND_AREAS) {
    for (const { minor, newKinds } of versions) {
      for (const [name, { fields, ...traits }] of Object.entries(newKinds?.[area] ?? {})) {
        kinds.set(name, {
          ...traits,
          since: minor,
          removedIn: versions.find(({ removedKinds }) => removedKinds?.includes(name))?.minor,
          shape: lazy(() => withFieldChanges(record({ 'apiVersion kind': TEXT }, fields()), name, versions)),
        });
      }
    }
  }
  return kinds;
}

export const KINDS = kindsOf(VERSIONS);

/** The shape of the v1alpha1 document. */
export const legacyShape = lazy(() => withFieldChanges(FIRST_LEGACY_SHAPE, 'v1alpha1', VERSIONS));

export function firstVersionOfKind(kind: string): Minor {
  return KINDS.get(kind)?.since ?? Infinity;
}

export function kindsWhere(matches: (kind: Kind) => boolean | undefined): string[] {
  return [...KINDS].filter(([, kind]) => matches(kind)).map(([name]) => name);
}

/** The kinds among which a name may occur only once, this one included. */
export const kindsSharingNames = memoized((kind: string): readonly string[] => {
  const group = KINDS.get(kind)?.sharesNamesWith;
  return group ? kindsWhere(({ sharesNamesWith }) => sharesNamesWith === group) : [kind];
});

export const LINK_KINDS = kindsSharingNames('LinkConfig');
export const VIP_KINDS = kindsSharingNames('Layer2VIPConfig');
export const DHCP_KINDS = ['DHCPv4Config', 'DHCPv6Config'];
