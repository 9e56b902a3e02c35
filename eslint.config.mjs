import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import { createNodeResolver, importX } from 'eslint-plugin-import-x';
import globals from 'globals';
import ts from 'typescript-eslint';

// A folder of src/ imports only from those before it here.
const TIERS = {
  foundations: ['base', 'yaml', 'kube', 'capi', 'secrets', 'findings', 'options'],
  subjects: ['naming', 'helm', 'jobs', 'talos', 'rename', 'pools', 'flux', 'embed'],
  commands: ['ports', 'report', 'commands'],
  edges: ['adapters', 'cli'],
};
const FOLDERS = Object.values(TIERS).flat();
const SOLE_IMPORTERS = { yaml: 'yaml', 'js-yaml': 'yaml', 'object-hash': 'naming', unbash: 'jobs' };

function layer(folder) {
  const pure = !TIERS.edges.includes(folder);
  const forbidden = [
    ...FOLDERS.slice(FOLDERS.indexOf(folder) + 1).map((later) => `(\\.\\./)+${later}/.*`),
    ...Object.keys(SOLE_IMPORTERS).filter((name) => SOLE_IMPORTERS[name] !== folder),
    ...(pure ? ['node:(?!buffer$|path$|net$|crypto$|zlib$).*'] : []),
  ];
  return {
    files: [`src/${folder}/**`],
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [{ regex: `^(${forbidden.join('|')})$`, message: 'See docs/contributing.md for the layers.' }] },
      ],
      'no-restricted-globals': ['error', 'console', ...(pure ? ['process'] : [])],
    },
  };
}

const layers = FOLDERS.map(layer);

// A better warning must never rename a pool: only the checks read advice, and advice sets its own limits.
const only = (restriction) => ({ '@typescript-eslint/no-restricted-imports': ['error', { patterns: [restriction] }] });
const frozenNames = [
  {
    files: ['src/**'],
    ignores: ['src/rename/checks/**'],
    rules: only({ regex: '/advice/', message: 'Advice only warns, so only src/rename/checks may import it.' }),
  },
  {
    files: ['src/jobs/advice/**'],
    rules: only({ regex: '/limits', importNames: ['LIMITS'], message: 'Names depend on these. Give advice its own.' }),
  },
];

const noCycles = {
  files: ['src/**/*.ts'],
  plugins: { 'import-x': importX },
  settings: {
    'import-x/extensions': ['.ts'],
    'import-x/resolver-next': [createNodeResolver({ extensionAlias: { '.js': ['.ts', '.js'] } })],
  },
  rules: { 'import-x/no-cycle': ['error', { ignoreExternal: true }] },
};

export default defineConfig(
  { ignores: ['dist/', '.dist-*/'] },
  js.configs.recommended,
  ts.configs.recommended,
  { languageOptions: { globals: { ...globals.node, ...globals.jest } } },
  { files: ['**/*.{js,cjs}'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  {
    files: ['src/**/*.ts'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  layers,
  noCycles,
  frozenNames,
);
