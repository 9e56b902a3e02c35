import { enumeration, UINT32 } from '../schema/formats.js';
import { embedded, FLAG, list, map, NAMED, optional, record, TEXT } from '../schema/shape.js';
import type { TalosVersion } from '../version.js';
import { volumeFields } from './v1.8.js';

export const V1_10: TalosVersion = {
  minor: 10,
  providerReleases: ['0.6.8', '0.6.9'],

  newKinds: {
    network: {
      EthernetConfig: {
        fields: () => ({
          ...NAMED,
          features: map(FLAG),
          rings: record({
            'rx tx rx-mini rx-jumbo rx-buf-len cqe-size tx-push-buf-len': optional(UINT32),
            'tx-push rx-push tcp-data-split': FLAG,
          }),
          channels: record({ 'rx tx other combined': optional(UINT32) }),
          wakeOnLan: list(enumeration('phy unicast multicast broadcast magic magicsecure filter')),
        }),
      },
    },
    storage: {
      UserVolumeConfig: {
        fields: () => ({
          ...volumeFields(),
          filesystem: embedded({ type: enumeration('none xfs ext4'), projectQuotaSupport: FLAG }),
        }),
        sharesNamesWith: 'UserVolumeConfig',
      },
    },
    system: {
      PCIDriverRebindConfig: { fields: () => ({ 'name! targetDriver!': TEXT }) },
    },
  },
};
