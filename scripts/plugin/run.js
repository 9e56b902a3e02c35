// Runs the executable as "helm talos-hash".
const { existsSync } = require('node:fs');
const { join } = require('node:path');

const root = join(__dirname, '../..');
const executable = join(root, 'dist/talos-hash.js');

module.exports = (args) => {
  if (!existsSync(executable)) {
    console.error(`talos-hash: the plugin is not built; run "npm ci" in ${root}`);
    process.exit(2);
  }
  // The name "talos-hash" would tell us, and every program that we start, that we are Helm 4's post-renderer.
  process.env.HELM_PLUGIN_NAME = 'talos-hash-commands';
  process.argv = [process.execPath, executable, ...args];
  process.execArgv = [];
  require(executable);
};
