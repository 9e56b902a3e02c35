#!/usr/bin/env node
// The executable. It starts one of two bundles of the same program: render.js, which leaves the commands out, or
// commands.js, which is all of it. A run uses one bundle only, so no class exists twice.
const { createHash } = require('node:crypto');
const { readFileSync, writeFileSync } = require('node:fs');
const { Script } = require('node:vm');

const SEAL_BYTES = 20;

/**
 * V8 checks little more than the source's length, and crashes on a damaged cache. So a cache opens with this digest.
 * It guards against accidents only, and SHA-1 is the quickest.
 */
function seal(source, cache) {
  return createHash('sha1').update(`${process.version} ${process.arch}`).update(source).update(cache).digest();
}

/** A cache that is missing, damaged, or of another build or Node, only makes the start slower. */
function readCache(file, source) {
  try {
    const sealed = readFileSync(file);
    const cache = sealed.subarray(SEAL_BYTES);
    return seal(source, cache).equals(sealed.subarray(0, SEAL_BYTES)) ? cache : undefined;
  } catch {
    return undefined;
  }
}

function start(bundle) {
  const [filename, cacheFile] = ['js', 'cache'].map((extension) => `${__dirname}/${bundle}.${extension}`);
  const source = readFileSync(filename);
  const script = new Script(source.toString(), { filename, cachedData: readCache(cacheFile, source) });
  script.runInThisContext()(require);
  return {
    usedCache: script.cachedDataRejected === false,
    saveCache() {
      const cache = script.createCachedData();
      writeFileSync(cacheFile, Buffer.concat([seal(source, cache), cache]));
    },
  };
}

if (process.env.TALOS_HASH_DEBUG === '1') {
  // Node applies a source map only to what its own loader reads.
  process.setSourceMapsEnabled(true);
  Error.stackTraceLimit = 50;
  require('./commands.js')(require);
} else {
  const namesCommand = /^[^-]/.test(process.argv[2] ?? '');
  module.exports = start(namesCommand ? 'commands' : 'render');
}
