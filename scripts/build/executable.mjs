import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { execaSync } from 'execa';
import { bundle } from './bundle.mjs';

/** Keeps whatever the table of commands loads lazily out of a bundle. */
const withoutCommands = {
  name: 'without-commands',
  setup(build) {
    build.onResolve({ filter: /^\./ }, ({ kind, importer }) =>
      kind === 'dynamic-import' && basename(importer) === 'subcommands.ts' ? { external: true } : undefined,
    );
  },
};

/** As a script, the bundle's value is a function of `require`; as a module, it exports that function. */
function bundleProgram(outfile, options) {
  return bundle({
    entryPoints: ['src/commands/main.ts'],
    outfile,
    banner: { js: '(typeof module === "object" ? module : {}).exports = function (require) {' },
    footer: { js: '};' },
    legalComments: 'none',
    ...options,
  });
}

/** V8 caches only the functions that have run, so the cache is taken after a real run. */
function writeCodeCache(executable, args) {
  const input = ['examples/pools.rendered.yaml', 'test/fixtures/job-pool.yaml']
    .map((name) => readFileSync(name, 'utf8'))
    .join('');
  const warmUp = "process.on('exit', require(process.argv[1]).saveCache)";
  execaSync(process.execPath, ['-e', warmUp, executable, ...args], {
    input,
    env: { HELM_PLUGIN_NAME: undefined, TALOS_HASH_DEBUG: undefined },
  });
}

/** The licences of the bundled packages ask for their notices to travel with them. */
function notices(inputs) {
  const folders = new Set(
    Object.keys(inputs).flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []),
  );
  return [...folders]
    .sort()
    .map((folder) => {
      const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
      const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
      return `${name} ${version} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, 'utf8') : ''}`;
    })
    .join('\n\n');
}

/** Writes talos-hash.js, and the two bundles that it starts, each with its code cache. */
export async function buildExecutable(folder) {
  const { metafile } = await bundleProgram(join(folder, 'commands.js'), {
    // Names stay, for the stacks of TALOS_HASH_DEBUG.
    minifyWhitespace: true,
    sourcemap: true,
    sourcesContent: false,
    metafile: true,
  });
  await bundleProgram(join(folder, 'render.js'), { minify: true, plugins: [withoutCommands] });
  const executable = join(folder, 'talos-hash.js');
  writeFileSync(executable, readFileSync('scripts/launcher.js'), { mode: 0o755 });
  writeCodeCache(executable, []);
  // Each run adds to the cache before it. `diff` has most of what `plan` and `upgrade` compute with.
  writeCodeCache(executable, ['check']);
  writeCodeCache(executable, ['diff', 'examples/pools.rendered.yaml', '-']);
  const schema = { file: join(folder, 'config.schema.json') };
  execaSync(process.execPath, [executable, 'schema'], { env: {}, extendEnv: false, stdout: schema });
  writeFileSync(join(folder, 'THIRD-PARTY-NOTICES.txt'), notices(metafile.inputs));
}
