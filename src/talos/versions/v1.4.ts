import type { TalosVersion } from '../version.js';

export const V1_4: TalosVersion = {
  minor: 4,
  providerReleases: ['0.6.0'],
};
