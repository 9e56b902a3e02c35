// Written by "node scripts/generate-talos.mjs".
import type { TalosVersion } from '../version.js';
import { V1_0 } from './v1.0.js';
import { V1_1 } from './v1.1.js';
import { V1_2 } from './v1.2.js';
import { V1_3 } from './v1.3.js';
import { V1_4 } from './v1.4.js';
import { V1_5 } from './v1.5.js';
import { V1_6 } from './v1.6.js';
import { V1_7 } from './v1.7.js';
import { V1_8 } from './v1.8.js';
import { V1_9 } from './v1.9.js';
import { V1_10 } from './v1.10.js';
import { V1_11 } from './v1.11.js';
import { V1_12 } from './v1.12.js';
import { V1_13 } from './v1.13.js';
import { V1_14 } from './v1.14.js';

/** Oldest first. */
// prettier-ignore
export const VERSIONS: readonly TalosVersion[] = [
  V1_0,
  V1_1,
  V1_2,
  V1_3,
  V1_4,
  V1_5,
  V1_6,
  V1_7,
  V1_8,
  V1_9,
  V1_10,
  V1_11,
  V1_12,
  V1_13,
  V1_14,
];
