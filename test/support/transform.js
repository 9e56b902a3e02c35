const { createHash } = require('node:crypto');
const { readFileSync } = require('node:fs');
const { transformSync, version } = require('esbuild');

const SETTINGS = version + readFileSync(__filename, 'utf8');

module.exports = {
  // Jest's own key changes with its configuration, and not with esbuild or this file.
  getCacheKey: (source, sourcefile, { instrument }) =>
    createHash('sha1').update([SETTINGS, sourcefile, instrument, source].join('\0')).digest('hex'),
  process: (source, sourcefile) =>
    transformSync(source, {
      loader: sourcefile.endsWith('.tpl') ? 'text' : 'ts',
      format: 'cjs',
      target: 'node20',
      sourcemap: 'inline',
      sourcefile,
    }),
};
