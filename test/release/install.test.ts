import { existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { checkout, NPM_ENV } from '../support/checkout.js';
import { JOB_POOL } from '../support/jobs.js';
import { describeWith, EXECUTABLE, isolatedEnv, PROGRAMS, ROOT, run, scratch, succeed } from '../support/programs.js';
import { configRefs, objectsOf, rendered } from '../support/streams.js';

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
  }

  test('of the packed tarball', () => {
    const { path } = checkout();
    const tarball = succeed(run('npm', ['pack', '--silent'], { env: NPM_ENV, cwd: path })).trim();
    expectInstalls(join(path, tarball));
  });

  test('of a git URL', () => {
    expectInstalls(`git+${pathToFileURL(checkout().path)}`);
  });
});

describeWith(['helm4'], 'helm plugin install', () => {
  function installed(source, extraEnv) {
    const env = { ...isolatedEnv(), ...extraEnv };
    const helm = (...args) => succeed(run(PROGRAMS.helm4, args, { env, cwd: scratch() }));
    helm('plugin', 'install', '--verify=false', source);
    const render = () =>
      objectsOf(helm('template', 'demo', join(ROOT, 'examples/pools'), '--post-renderer=talos-hash'));
    expect(configRefs(render())).toEqual(configRefs(rendered(EXAMPLE).objects));
    return { helm, render };
  }

  test('of a folder builds dist/', () => {
    const { path } = checkout('a folder/talos-hash');
    installed(path, NPM_ENV);
    expect(existsSync(join(path, 'dist/talos-hash.js'))).toBe(true);
  });

  test('of a git URL builds it too, and again on update', () => {
    const { path, commit } = checkout();
    const { helm, render } = installed(pathToFileURL(path).href, NPM_ENV);
    const file = join(path, 'src/kube/resource.ts');
    writeFileSync(file, readFileSync(file, 'utf8').replace('talos-hash/source-name', 'talos-hash/updated'));
    commit();
    helm('plugin', 'update', 'talos-hash');
    expect(JSON.stringify(render())).toContain('talos-hash/updated');
  });

  test('of our tarball needs no program but Node', () => {
    const PATH = scratch();
    symlinkSync(process.execPath, join(PATH, 'node'));
    const tarball = succeed(run(process.execPath, [join(ROOT, 'scripts/pack-plugin.mjs'), scratch()])).trim();
    const { render } = installed(tarball, { PATH });
    rmSync(tarball);
    expect(configRefs(render())).toHaveLength(2);
  });
});

describeWith(['newestNode'], 'the newest Node LTS', () => {
  test('runs the executable that this Node built', () => expectMainJob(PROGRAMS.newestNode, [EXECUTABLE]));
});
