import { mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Moves a finished build over the previous one, from which a linked plugin may be running. Swapping the folders would
 * leave a moment with none, so each file is swapped in one step. A run reads one bundle, and checks that its cache fits.
 */
export function publish(from, to) {
  mkdirSync(to, { recursive: true });
  const entries = readdirSync(from, { withFileTypes: true });
  // Last, so that it never starts a bundle that is not there yet.
  entries.sort((left, right) => (left.name === 'talos-hash.js') - (right.name === 'talos-hash.js'));
  for (const entry of entries)
    (entry.isDirectory() ? publish : renameSync)(join(from, entry.name), join(to, entry.name));
  for (const name of readdirSync(to)) {
    if (!entries.some((entry) => entry.name === name)) rmSync(join(to, name), { recursive: true, force: true });
  }
}
