import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { HELMS } from '../support/helm.js';
import { describeWith, isolatedEnv, PROGRAMS, ROOT, run, scratch, succeed } from '../support/programs.js';
import { deployment, HASH, stream, template } from '../support/streams.js';

const node = (args, options) => run(process.execPath, args, options);

/** A project outside the checkout, whose only dependency is a copy of the files that the package ships. */
function consumer(files = {}) {
  const folder = scratch(files);
  const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  for (const name of ['package.json', ...manifest.files]) {
    cpSync(join(ROOT, name), join(folder, 'node_modules/talos-hash', name), { recursive: true });
  }
  return folder;
}

for (const version of HELMS) {
  describeWith([version], `the example chart test with ${version}`, () => {
    test('passes against the built package', () => {
      const folder = consumer();
      for (const name of ['chart-test', 'pools']) {
        cpSync(join(ROOT, 'examples', name), join(folder, name), {
          recursive: true,
          filter: (path) => !path.endsWith('node_modules'),
        });
      }
      const jest = [join(ROOT, 'node_modules/jest/bin/jest.js'), '--json', `--cacheDirectory=${scratch()}`];
      const env = { ...isolatedEnv(), HELM_BIN: PROGRAMS[version] };
      const result = JSON.parse(succeed(node(jest, { env, cwd: join(folder, 'chart-test') })));
      expect(result).toMatchObject({ numTotalTests: 5, numPassedTests: 5 });
    });
  });
}

describe.each([
  ['an ES module', 'mts', 'mjs'],
  ['CommonJS', 'cts', 'cjs'],
])('the library, from %s', (_, source, compiled) => {
  const program = `
import { check, diff, render, RenderError, type Finding, type Options } from 'talos-hash';

const input = ${JSON.stringify(stream(template(), deployment()))};
const options: Options = { kinds: ['TalosConfigTemplate'], hashLength: 6 };
const output: string = render(input, options).output;
const names: string[] = check(output, { asIs: true }).templates.map(({ name }) => name);
const status: 'unchanged' | 'rolls' | 'added' | 'removed' = diff(input, output).pools[0].status;
let findings: Finding[] = [];
try {
  render(${JSON.stringify(deployment())});
} catch (error) {
  if (error instanceof RenderError) findings = error.findings;
}
console.log(JSON.stringify({ names, status, codes: findings.map(({ code }) => code) }));

export function mistakes() {
  // @ts-expect-error
  render(input, { asIs: true });
  // @ts-expect-error
  check(input, { ignore: 'not-a-list' });
  // @ts-expect-error
  diff(input, output).pools[0].causes[0].noSuchKey;
}
`;

  test('type-checks with no other package, and runs', () => {
    const compilerOptions = { strict: true, module: 'node16', target: 'es2022', types: [], skipDefaultLibCheck: true };
    const cwd = consumer({ [`main.${source}`]: program, 'tsconfig.json': JSON.stringify({ compilerOptions }) });
    const tsc = node([join(ROOT, 'node_modules/typescript/bin/tsc')], { cwd });
    expect(tsc).toEqual({ status: 0, stdout: '', stderr: '' });
    expect(JSON.parse(succeed(node([`main.${compiled}`], { cwd })))).toEqual({
      names: [`w-${HASH}`],
      status: 'unchanged',
      codes: ['dangling-reference'],
    });
  });
});
