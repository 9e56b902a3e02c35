#!/usr/bin/env node
// The executable. It starts one of two bundles of the same program: render.js, which leaves the commands out, or
// commands.js, which is all of it. A run uses one bundle only, so no class exists twice.
const { createHash } = require('node:crypto');
const { readFileSync, writeFileSync } = require('node:fs');
const { setFlagsFromString } = require('node:v8');
const { Script } = require('node:vm');

// Node 20 optimizes functions sooner than a short run can earn back: this halves the processor time of ten pools.
// Later versions lack the flag. It comes first, since V8 takes a code cache only under the flags that it was made with.
if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=500000');

const CHECKSUM_BYTES = 20;

/**
 * V8 checks little more than the source's length, and crashes on a damaged cache. So a cache file starts with this checksum.
 * It guards against accidents only, so SHA-1 is enough.
 */
function checksum(source, cache) {
  return createHash('sha1').update(`${process.version} ${process.arch}`).update(source).update(cache).digest();
}

/** A cache that is missing, damaged, or of another build or Node, only makes the start slower. */
function readCache(file, source) {
  try {
    const stored = readFileSync(file);
    const cache = stored.subarray(CHECKSUM_BYTES);
    return checksum(source, cache).equals(stored.subarray(0, CHECKSUM_BYTES)) ? cache : undefined;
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
      writeFileSync(cacheFile, Buffer.concat([checksum(source, cache), cache]));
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
