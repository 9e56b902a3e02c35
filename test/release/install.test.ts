import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { checkout, NPM_ENV, standInNpm } from '../support/checkout.js';
import { JOB_POOL } from '../support/jobs.js';
import { describeWith, EXECUTABLE, isolatedEnv, PROGRAMS, ROOT, run, scratch, succeed } from '../support/programs.js';
import { LONG } from '../support/runs.js';
import { rendered } from '../support/streams.js';

const EXAMPLE = readFileSync(join(ROOT, 'examples/pools.rendered.yaml'), 'utf8');

function expectMainJob(program, args = []) {
  const input = EXAMPLE + JOB_POOL;
  expect(run(program, args, { input, cwd: scratch() })).toEqual({
    status: 0,
    stdout: rendered(input).text,
    stderr: '',
  });
}

describe('npm install -g', () => {
  function expectInstalls(source) {
    const prefix = scratch();
    succeed(run('npm', ['install', '--global', '--prefix', prefix, source], { env: NPM_ENV, cwd: prefix }));
    expectMainJob(join(prefix, 'bin/talos-hash'));
    return join(prefix, 'lib/node_modules/talos-hash');
  }

  function pack() {
    const { path } = checkout();
    const npm = succeed(run('sh', ['-c', 'command -v npm'])).trim();
    // The real npm packs; the one that its "prepare" step starts only copies our build.
    const env = { ...NPM_ENV, ...(!LONG && standInNpm().env) };
    return join(path, succeed(run(npm, ['pack', '--silent'], { env, cwd: path })).trim());
  }

  describeWith(['helm3'], 'of the packed tarball', () => {
    test('gives the executable, the schema and a plugin for Helm 3', () => {
      const folder = expectInstalls(pack());
      expect(JSON.parse(readFileSync(join(folder, 'dist/config.schema.json'), 'utf8')).type).toBe('object');
      const env = isolatedEnv();
      const helm = (...args) => succeed(run(PROGRAMS.helm3, args, { env }));
      helm('plugin', 'install', join(folder, 'plugins/talos-hash'));
      expect(helm('__complete', 'talos-hash', 'che')).toMatch(/^check\t/);
    });
  });

  if (LONG) test('of a git URL', () => void expectInstalls(`git+${pathToFileURL(checkout().path)}`));
});

describeWith(['oldestNode', 'newestNode'], 'another Node', () => {
  test.each(['oldestNode', 'newestNode'])('%s runs the executable that this Node built', (node) =>
    expectMainJob(PROGRAMS[node], [EXECUTABLE]),
  );
});
