import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { execa } from 'execa';
import { bundle } from './bundle.mjs';

const require = createRequire(import.meta.url);

/** Writes index.js, index.mjs and types/. */
export async function buildLibrary(folder) {
  const outfile = join(folder, 'index.js');
  await bundle({ entryPoints: ['src/index.ts'], outfile });
  // One copy serves both module systems, so that instanceof holds across them.
  const names = Object.keys(require(outfile)).join(', ');
  writeFileSync(join(folder, 'index.mjs'), `import library from './index.js';\nexport const { ${names} } = library;\n`);
  const tsc = [require.resolve('typescript/bin/tsc'), '--project', 'tsconfig.types.json'];
  await execa(process.execPath, [...tsc, '--outDir', join(folder, 'types')]).catch(({ stdout }) => {
    throw new Error(`tsc could not write the library's types:\n${stdout}`);
  });
}
