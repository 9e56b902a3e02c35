const { createHash } = require('node:crypto');
const { readFileSync } = require('node:fs');
const { buildSync, transformSync, version } = require('esbuild');

const SETTINGS = [
  version,
  ...[__filename, require.resolve('../../package-lock.json')].map((file) => readFileSync(file)),
];

/** esbuild exports through getters, which slow every call between modules. No export of ours changes its value. */
const PLAIN_EXPORTS = "module.exports = Object.defineProperty({ ...module.exports }, '__esModule', { value: true });";

const COMMON = { format: 'cjs', platform: 'node', target: 'node20' };

/** Jest loads every module again for each test file, so a package is cheaper as one. */
const wholePackage = (entry) => ({
  code: buildSync({ ...COMMON, entryPoints: [entry], bundle: true, write: false, footer: { js: PLAIN_EXPORTS } })
    .outputFiles[0].text,
});

const oneModule = (source, sourcefile) =>
  transformSync(source, {
    ...COMMON,
    loader: sourcefile.endsWith('.tpl') ? 'text' : 'ts',
    sourcemap: 'inline',
    sourcefile,
    footer: sourcefile.endsWith('.ts') ? PLAIN_EXPORTS : '',
  });

module.exports = {
  // Jest's own key changes with its configuration, and not with esbuild, the packages or this file.
  getCacheKey: (source, sourcefile, { instrument }) =>
    createHash('sha1')
      .update([...SETTINGS, sourcefile, instrument, source].join('\0'))
      .digest('hex'),
  process: (source, sourcefile) =>
    sourcefile.includes('node_modules') ? wholePackage(sourcefile) : oneModule(source, sourcefile),
};
