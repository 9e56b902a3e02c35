import { lazy } from '../../lib/collections.js';
import type { Minor } from '../config.js';
import { KUBERNETES_KINDS } from '../kinds/kubernetes.js';
import { NETWORK_KINDS } from '../kinds/network.js';
import { STORAGE_KINDS } from '../kinds/storage.js';
import { SYSTEM_KINDS } from '../kinds/system.js';
import { record, TEXT, type RecordShape } from './shape.js';

export interface Kind {
  readonly since: Minor;
  /** Built when first asked for, since a render meets few kinds. */
  readonly shape: () => RecordShape;
}

/** The typed documents: every document of a machine config but the v1alpha1 one. */
export const typedKinds = lazy(
  (): ReadonlyMap<string, Kind> =>
    new Map(
      Object.entries({ ...NETWORK_KINDS, ...STORAGE_KINDS, ...SYSTEM_KINDS, ...KUBERNETES_KINDS }).map(
        ([word, fields]) => {
          const [kind = '', since] = word.split('@');
          return [kind, { since: Number(since), shape: lazy(() => record({ 'apiVersion kind': TEXT }, fields())) }];
        },
      ),
    ),
);

export const LINK_KINDS = [
  'LinkConfig',
  'BondConfig',
  'BridgeConfig',
  'VLANConfig',
  'DummyLinkConfig',
  'WireguardConfig',
  'VRFConfig',
  'VethConfig',
];
export const DHCP_KINDS = ['DHCPv4Config', 'DHCPv6Config'];
export const VIP_KINDS = ['Layer2VIPConfig', 'HCloudVIPConfig'];

/** Within each group, a name may belong to one kind only. */
const RIVAL_KINDS: readonly (readonly string[])[] = [
  LINK_KINDS,
  VIP_KINDS,
  ['UserVolumeConfig', 'ExistingVolumeConfig'],
];

/** The kinds with which this one shares its names, itself included. */
export function kindsSharingNames(kind: string): readonly string[] {
  return RIVAL_KINDS.find((group) => group.includes(kind)) ?? [kind];
}
