import { between, named, VOLUME_EXPRESSION } from '../schema/formats.js';
import { embedded, FLAG, optional, type Fields } from '../schema/shape.js';
import type { TalosVersion } from '../version.js';
import { volumeFields } from './v1.8.js';

export const volumeSelector = (): Fields => ({ volumeSelector: embedded({ 'match*': VOLUME_EXPRESSION }) });

export const V1_11: TalosVersion = {
  minor: 11,
  providerReleases: ['0.6.10'],
  kubernetes: { oldest: 29, newest: 34 },

  newKinds: {
    storage: {
      ExistingVolumeConfig: {
        fields: () => ({
          'name!*': named('letters, digits and hyphens', /^[a-z\d-]+$/i),
          discovery: embedded(volumeSelector()),
          mount: embedded({ readOnly: FLAG }),
        }),
        sharesNamesWith: 'UserVolumeConfig',
      },
      RawVolumeConfig: { fields: volumeFields },
      SwapVolumeConfig: { fields: volumeFields },
      ZswapConfig: { fields: () => ({ maxPoolPercent: optional(between(0, 100)), shrinkerEnabled: FLAG }) },
    },
  },
};
