// Programs that no package registry has, so whoever runs `npm run test:controllers` builds them and names them.
import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { PROGRAMS } from './tools.js';

/** The path in an environment variable. `what` says what it should be: "Flux's helm-controller, version 1.6". */
export function pathFrom(variable, what) {
  const path = process.env[variable];
  if (path && isAbsolute(path) && existsSync(path)) return path;
  throw new Error(`set ${variable} to the absolute path of ${what}${path ? `; "${path}" is not one` : ''}`);
}

/** Makes this test file run the Helms that were built, in place of those from `npm run tools`. */
export function useNewestHelms() {
  PROGRAMS.helm3 = pathFrom('TALOS_HASH_HELM3', 'the newest Helm 3');
  PROGRAMS.helm4 = pathFrom('TALOS_HASH_HELM4', 'the newest Helm 4');
}
