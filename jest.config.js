module.exports = {
  testMatch: ['<rootDir>/test/**/*.test.ts'],
  testEnvironment: '<rootDir>/test/support/environment.ts',
  testSequencer: '<rootDir>/test/support/sequencer.js',
  // Two for each core, since many tests wait for a roll or a server.
  maxWorkers: Math.min(require('node:os').availableParallelism() * 2, 4),
  setupFilesAfterEnv: ['<rootDir>/test/support/no-processes.ts'],
  globalTeardown: '<rootDir>/test/support/absent-data.js',
  // In jest's sandbox, each use of a global is a slow call into Node.
  sandboxInjectedGlobals: ['Array', 'JSON', 'Map', 'Math', 'Number', 'Object', 'Set', 'String', 'Symbol'],
  transform: { '\\.(ts|js|tpl)$': '<rootDir>/test/support/transform.js' },
  // These packages are ES modules only, and dist/ is tested as it was built.
  transformIgnorePatterns: ['/node_modules/(?!execa/|unbash/|yaml/browser/)', '<rootDir>/dist/'],
  moduleNameMapper: {
    '^(\\.{1,2}/.*)\\.js$': '$1',
    '^yaml$': '<rootDir>/node_modules/yaml/browser/index.js',
    '^unbash$': '<rootDir>/node_modules/unbash/dist/parser.js',
  },
  moduleFileExtensions: ['ts', 'js', 'json'],
  testTimeout: 180_000,
};
