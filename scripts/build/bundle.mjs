import { build } from 'esbuild';

/** Bundles our sources with their dependencies, as CommonJS for the oldest Node that we support. */
export function bundle(options) {
  return build({
    bundle: true,
    platform: 'node',
    target: 'node20.12',
    format: 'cjs',
    supported: { 'dynamic-import': false },
    loader: { '.tpl': 'text' },
    // The Node build of yaml reads process.env for every token, and prints to stdout when LOG_TOKENS is set.
    alias: { yaml: './node_modules/yaml/browser/index.js' },
    logLevel: 'warning',
    ...options,
  });
}
