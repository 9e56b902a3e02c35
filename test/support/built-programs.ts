// Programs that no package registry has, so whoever runs `npm run test:controllers` builds them and names them.
import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';

/** The path in an environment variable. `what` says what it should be: "Flux's helm-controller, version 1.6". */
export function pathFrom(variable, what) {
  const path = process.env[variable];
  if (path && isAbsolute(path) && existsSync(path)) return path;
  throw new Error(`set ${variable} to the absolute path of ${what}${path ? `; "${path}" is not one` : ''}`);
}
