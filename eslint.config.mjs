import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

// A folder of src/ imports only from the rows above its own.
const ROWS =
  'base yaml kube capi secrets findings options naming helm jobs talos rename pools flux embed ports report commands adapters cli'
    .split(' ')
    .map((folder) => [folder]);
const SOLE_IMPORTERS = { yaml: 'yaml', 'js-yaml': 'yaml', 'object-hash': 'naming', unbash: 'jobs', execa: 'adapters' };
const MAY_HAVE_EFFECTS = ['cli', 'adapters'];

const layers = ROWS.flatMap((row, index) =>
  row.map((folder) => {
    const pure = !MAY_HAVE_EFFECTS.includes(folder);
    const folders = ROWS.slice(index)
      .flat()
      .filter((other) => other !== folder);
    const forbidden = [
      ...folders.map((other) => `(\\.\\./)+${other}/.*`),
      ...Object.keys(SOLE_IMPORTERS).filter((name) => SOLE_IMPORTERS[name] !== folder),
      ...(pure ? ['node:(?!buffer$|path$|net$|crypto$).*'] : []),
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
  }),
);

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

export default defineConfig(
  { ignores: ['dist/'] },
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
  frozenNames,
);
