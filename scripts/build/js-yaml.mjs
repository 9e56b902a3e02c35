import { readFileSync } from 'node:fs';

/** Neither changes what js-yaml does. Its version is pinned, and the build fails when one no longer fits. */
const EDITS = [
  // V8 gives an object that opens with a spread a new hidden class each time, which slows the whole parser by half.
  [/\.\.\.DEFAULT_PARSER_OPTIONS,\s+\.\.\.options,(?=\s+input)/g, 'filename: "", maxDepth: 100, ...options,'],
  // We use the parser alone. Marked as pure, the schemas that it builds on loading stay out of the bundle.
  [
    /^(var (?:\w+_(?:SCHEMA|OPTIONS|RULES)|\w+Tag|(?:SRC|NS|NB|BLOCK)_\w+) = )([^]*?);$(?=\n\S)/gm,
    '$1/* @__PURE__ */ (() => ($2))();',
  ],
];

export const tunedJsYaml = {
  name: 'tuned-js-yaml',
  setup(build) {
    build.onLoad({ filter: /[\\/]js-yaml\.mjs$/ }, ({ path }) => ({
      contents: EDITS.reduce(
        (source, [pattern, replacement]) => {
          if (source.search(pattern) < 0) throw new Error(`js-yaml no longer holds ${pattern}`);
          return source.replace(pattern, replacement);
        },
        readFileSync(path, 'utf8'),
      ),
    }));
  },
};
