// Builds dist/. Everything is made in a folder beside it first, so a build that fails changes nothing.
import { mkdtempSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildExecutable } from './build/executable.mjs';
import { buildLibrary } from './build/library.mjs';
import { publish } from './build/publish.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const stage = mkdtempSync(resolve('.dist-'));
try {
  // Every part has to end before the folder can go.
  const parts = await Promise.allSettled([buildLibrary, buildExecutable].map((build) => build(stage)));
  const failure = parts.find(({ status }) => status === 'rejected');
  if (failure) throw failure.reason;
  publish(stage, 'dist');
} catch (error) {
  console.error(`The build failed: ${error.message}`);
  process.exitCode = 1;
} finally {
  rmSync(stage, { recursive: true, force: true });
}
