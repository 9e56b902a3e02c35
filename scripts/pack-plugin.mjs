// Packs the built dist/ with the Helm plugins, as a tarball that installs with no network and no npm.
// Usage: node scripts/pack-plugin.mjs [FOLDER]. It prints the path of the tarball.
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execaSync } from 'execa';

const root = fileURLToPath(new URL('..', import.meta.url));
const { name, version, type, files } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const FILES = [...files, 'LICENSE'].filter((file) => existsSync(join(root, file)));
const isLibrary = (path) => /^dist[\\/](index\.m?js|types)$/.test(path.slice(root.length));

if (!existsSync(join(root, 'dist/talos-hash.js'))) {
  console.error('pack-plugin: there is no dist/talos-hash.js; run "npm run build"');
  process.exit(1);
}

const folder = resolve(process.argv[2] ?? '.');
// Helm takes the plugin's folder from the file's name, and "npm pack" writes NAME-VERSION.tgz.
const tarball = join(folder, `${name}-${version}.tar.gz`);
const stage = mkdtempSync(join(tmpdir(), 'talos-hash-plugin-'));
try {
  for (const file of FILES) {
    cpSync(join(root, file), join(stage, name, file), { recursive: true, filter: (path) => !isLibrary(path) });
  }
  // Without this, a package.json above Helm's folders would decide how Node reads our files.
  writeFileSync(join(stage, name, 'package.json'), `${JSON.stringify({ name, version, type })}\n`);
  mkdirSync(folder, { recursive: true });
  // COPYFILE_DISABLE keeps the tar of macOS from adding "._" files.
  execaSync('tar', ['-czf', tarball, '-C', stage, name], { env: { COPYFILE_DISABLE: '1' } });
} finally {
  rmSync(stage, { recursive: true, force: true });
}
console.log(tarball);
