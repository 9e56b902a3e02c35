// What Helm runs after it installs or updates one of our plugins.
const { spawnSync } = require('node:child_process');
const { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } = require('node:fs');
const { dirname, join, resolve } = require('node:path');

const root = join(__dirname, '../..');
/** Our entry in Helm's folder of plugins: a link to the user's folder, or a copy that Helm has made. */
const entry = resolve(process.env.HELM_PLUGIN_DIR);
const plugins = dirname(entry);

function fail(message) {
  console.error(`talos-hash: ${message}`);
  process.exit(1);
}

/** Helm installs a second plugin of one name, and from then on loads no plugin at all, not even to uninstall it. */
function withdrawIfSecond() {
  const first = readdirSync(plugins)
    .map((name) => join(plugins, name))
    .filter((folder) => folder !== entry && existsSync(join(folder, 'plugin.yaml')))
    .find((folder) => /^name: talos-hash\r?$/m.test(readFileSync(join(folder, 'plugin.yaml'), 'utf8')));
  if (!first) return;
  rmSync(entry, { recursive: true });
  fail(`already installed in ${first}; run "helm plugin uninstall talos-hash" first`);
}

function build() {
  for (const command of ['npm ci --include=dev --ignore-scripts --loglevel=error', 'npm run --silent build']) {
    if (spawnSync(command, { cwd: root, shell: true, stdio: 'inherit' }).status !== 0)
      fail(`"${command}" failed in ${root}; building the plugin needs Node 20 and npm`);
  }
}

function install() {
  withdrawIfSecond();
  if (!existsSync(join(root, 'dist/talos-hash.js'))) build();
}

function linkCommands() {
  const link = join(plugins, 'talos-hash-commands');
  rmSync(link, { force: true });
  symlinkSync(join(entry, 'plugins/helm4-commands'), link, 'junction');
}

module.exports = {
  installCommands: install,
  installPostRenderer() {
    install();
    linkCommands();
  },
  updatePostRenderer() {
    build();
    linkCommands();
  },
};
