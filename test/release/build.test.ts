import { appendFileSync, cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkout } from '../support/checkout.js';
import { ROOT, run, scratch, talosHash } from '../support/programs.js';
import { deployment, stream, template } from '../support/streams.js';

const POOL = stream(template(), deployment());

function contentsOf(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map(({ parentPath, name }) => [name, readFileSync(join(parentPath, name), 'latin1')]);
}

test('a build that fails at its last step leaves dist/ as it was', () => {
  const { path } = checkout();
  symlinkSync(join(ROOT, 'node_modules'), join(path, 'node_modules'));
  cpSync(join(ROOT, 'dist'), join(path, 'dist'), { recursive: true });
  const before = [readdirSync(path), contentsOf(join(path, 'dist'))];
  // This bundles well, and fails only when the build runs it.
  appendFileSync(join(path, 'src/commands/main.ts'), "throw new Error('broken on purpose');\n");
  const { status, stderr } = run(process.execPath, ['scripts/build.mjs'], { cwd: path });
  expect([status, stderr]).toEqual([1, expect.stringContaining('The build failed')]);
  expect([readdirSync(path), contentsOf(join(path, 'dist'))]).toEqual(before);
});

test.each([
  ['render.cache', []],
  ['commands.cache', ['check']],
])('one zeroed page in %s changes no result', (name, args) => {
  const folder = scratch();
  cpSync(join(ROOT, 'dist'), folder, { recursive: true });
  const cache = readFileSync(join(folder, name));
  const expected = talosHash(args, POOL);
  expect(expected.status).toBe(0);
  for (const page of [0, 1, Math.floor(cache.length / 8192)]) {
    writeFileSync(join(folder, name), Buffer.from(cache).fill(0, page * 4096, (page + 1) * 4096));
    expect(run(process.execPath, [join(folder, 'talos-hash.js'), ...args], { input: POOL })).toEqual(expected);
  }
});

test.each([[[]], [['check']]])('V8 accepts the code cache for %j', (args) => {
  const tell = "const { usedCache } = require(process.argv[1]); require('node:fs').writeSync(2, `${usedCache}`)";
  const { status, stderr } = run(process.execPath, ['-e', tell, join(ROOT, 'dist/talos-hash.js'), ...args], {
    input: POOL,
  });
  expect([status, stderr]).toEqual([0, 'true']);
});
