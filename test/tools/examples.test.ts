import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { gitEnv } from '../support/checkout.js';
import { HELMS } from '../support/helm.js';
import { describeWith, EXECUTABLE, isolatedEnv, PROGRAMS, ROOT, run, scratch, succeed } from '../support/programs.js';
import { deployment, HASH, objectsOf, stream, template } from '../support/streams.js';

const WORKFLOW = join(ROOT, 'examples/github-workflow.yaml');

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
  check(input, { ignore: ['no-such-code'] });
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

describeWith(['actionlint', 'helm3'], 'the example workflow', () => {
  const [workflow] = objectsOf(readFileSync(WORKFLOW, 'utf8'));
  const scripts = Object.fromEntries(workflow.jobs.pools.steps.filter((step) => step.run).map((s) => [s.name, s.run]));

  /** A repository whose last commit, made by `change`, stands for the pull request. */
  function pullRequest(change, { baseHasChart = true } = {}) {
    const [cwd, bin, temp] = [scratch(), scratch(), scratch()];
    const chart = join(cwd, workflow.env.CHART);
    symlinkSync(EXECUTABLE, join(bin, 'talos-hash'));
    symlinkSync(PROGRAMS.helm3, join(bin, 'helm'));
    const env = {
      ...isolatedEnv(),
      ...workflow.env,
      PATH: bin + delimiter + process.env.PATH,
      RUNNER_TEMP: temp,
      GITHUB_STEP_SUMMARY: join(temp, 'summary.md'),
      ...gitEnv(),
    };
    const shell = (script) => run('bash', ['-eo', 'pipefail', '-c', script], { env, cwd });
    const commit = () => succeed(shell('git init && git add . && git commit --allow-empty --message=change'));
    if (!baseHasChart) commit();
    mkdirSync(dirname(chart), { recursive: true });
    cpSync(join(ROOT, 'examples/pools'), chart, { recursive: true });
    if (baseHasChart) commit();
    change((file, from, to) =>
      writeFileSync(join(chart, file), readFileSync(join(chart, file), 'utf8').replace(from, to)),
    );
    commit();
    return {
      check: () => shell(scripts['Check that all names agree']),
      comment() {
        succeed(shell(scripts['Find the pools that would roll']));
        return succeed(shell(`gh() { cat "\${@: -1}"; }\n${scripts.Comment}`));
      },
    };
  }

  test('passes actionlint', () => {
    expect(run(PROGRAMS.actionlint, [WORKFLOW])).toEqual({ status: 0, stdout: '', stderr: '' });
  });

  test('interpolates nothing into a script', () => {
    expect(Object.values(scripts).join('\n')).not.toContain('${{');
  });

  test('comments on a roll with its cause', () => {
    const { check, comment } = pullRequest((edit) => edit('values.yaml', '/dev/nvme0n1', '/dev/sdb'));
    expect(check().status).toBe(0);
    expect(comment()).toMatch(/demo-storage.*rolls[^]*machine\.install\.disk: \/dev\/nvme0n1 → \/dev\/sdb/);
  });

  test('comments on a chart that is new', () => {
    expect(pullRequest(() => {}, { baseHasChart: false }).comment()).toMatch(/demo-general.*added/);
  });

  test('fails on a broken reference, and annotates its file', () => {
    const { check } = pullRequest((edit) => edit('templates/pools.yaml', 'name: {{ $name }}', 'name: x{{ $name }}'));
    const { status, stdout } = check();
    expect(status).toBe(1);
    expect(stdout).toMatch(/^::error .*file=charts\/pools\/templates\/pools\.yaml.*dangling-reference/m);
  });
});
