import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import { createNodeResolver, importX } from 'eslint-plugin-import-x';
import globals from 'globals';
import ts from 'typescript-eslint';

// A folder of src/ imports only from those before it here.
const FOLDERS = ['lib', 'config', 'naming', 'talos', 'capi', 'render', 'system', 'release', 'gitops', 'commands'];
// Only these may touch files, processes and the clock.
const IMPURE = ['system', 'commands'];
const IMPORTERS = { yaml: ['lib'], 'object-hash': ['naming'], unbash: ['naming', 'render'], execa: ['system'] };

function layer(folder) {
  const pure = !IMPURE.includes(folder);
  const forbidden = [
    ...FOLDERS.slice(FOLDERS.indexOf(folder) + 1).map((later) => `(\\.\\./)+${later}/.*`),
    ...Object.keys(IMPORTERS).filter((name) => !IMPORTERS[name].includes(folder)),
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
    ignores: ['src/render/checks/**'],
    rules: only({ regex: '/advice/', message: 'Advice only warns, so only src/render/checks may import it.' }),
  },
  {
    files: ['src/render/checks/advice/**'],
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
