// Runs the commands of docs/install.md.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { version as VERSION } from '../../package.json';
import { SUBCOMMANDS } from '../../src/commands/cli/subcommands.js';
import { checkout, gitEnv, NPM_ENV, standInNpm } from '../support/checkout.js';
import { HELMS } from '../support/helm.js';
import { describeWith, isolatedEnv, PROGRAMS, ROOT, run, scratch, succeed } from '../support/programs.js';
import { LONG } from '../support/runs.js';
import { configRefs, deployment, objectsOf, rendered, stream, template } from '../support/streams.js';

const read = (file) => readFileSync(join(ROOT, file), 'utf8');
const [folder, git, offline, rootFolder, rootGit, rootOffline] = [
  ...read('docs/install.md').matchAll(/```sh\n([^]*?)\n```/g),
].flatMap(([, text]) => text.split('\n'));

const POOLS = join(ROOT, 'examples/pools');
const NAMES = configRefs(rendered(read('examples/pools.rendered.yaml')).objects);
const BUILD = [expect.stringMatching(/^ci /), 'run --silent build'];

/** A user who has one plugin already. `programs` are all that is on PATH, or else everything is. */
function user(version, programs) {
  const npm = standInNpm();
  const bin = scratch();
  symlinkSync(PROGRAMS[version], join(bin, 'helm'));
  symlinkSync(process.execPath, join(bin, 'node'));
  for (const name of programs ?? [])
    symlinkSync(succeed(run('sh', ['-c', `command -v ${name}`])).trim(), join(bin, name));
  const env = { ...isolatedEnv(), ...gitEnv(), ...npm.env, HELM_DATA_HOME: join(scratch(), 'my data') };
  if (LONG) Object.assign(env, NPM_ENV);
  env.PATH = programs ? bin : bin + delimiter + (LONG ? process.env.PATH : npm.env.PATH);
  const plugins = join(env.HELM_DATA_HOME, 'plugins');
  mkdirSync(join(plugins, 'other'), { recursive: true });
  writeFileSync(join(plugins, 'other/plugin.yaml'), 'name: other\nversion: 1.0.0\ncommand: node -p 6*7\n');
  const helm = (args, options, program = version) => run(PROGRAMS[program], args, { env, ...options });
  return {
    helm,
    plugins: () => readdirSync(plugins),
    shell: (script, cwd) => run('/bin/sh', ['-ec', script], { env, cwd }),
    expectBuilds: (count) =>
      expect(npm.calls()).toEqual(
        Array(LONG ? 0 : count)
          .fill(BUILD)
          .flat(),
      ),
    expectCommands(program) {
      expect(succeed(helm(['talos-hash', 'check', '--chart', POOLS, '--release=demo'], {}, program))).toContain(
        NAMES[0],
      );
    },
    expectOtherPlugin: (program) =>
      expect(helm(['other'], {}, program)).toEqual({ status: 0, stdout: '42\n', stderr: '' }),
    postRendered: () => objectsOf(succeed(helm(['template', 'demo', POOLS, '--post-renderer=talos-hash']))),
  };
}

let packed;
/** A folder that holds only the tarball. */
function withTarball() {
  packed ??= succeed(run(process.execPath, [join(ROOT, 'scripts/pack-plugin.mjs'), scratch()])).trim();
  const cwd = scratch();
  cpSync(packed, join(cwd, `talos-hash-${VERSION}.tar.gz`));
  return cwd;
}

const withUrl = (script, path) => script.replace('URL', pathToFileURL(path).href);

function testCommands(version, install) {
  let me;
  beforeAll(() => succeed((me = user(version)).shell(install, ROOT)));
  const talosHash = (args, input) => me.helm(['talos-hash', ...args], { input });
  const complete = (...words) =>
    succeed(me.helm(['__complete', 'talos-hash', ...words]))
      .trim()
      .split('\n')
      .map((line) => line.split('\t')[0]);

  test('reaches every command, and its help says so', () => {
    for (const name of SUBCOMMANDS.keys())
      expect(succeed(talosHash([name, '--help']))).toContain(`Usage: helm talos-hash ${name}`);
  });

  test('has the commands help and version', () => {
    expect(succeed(talosHash(['help']))).toContain('$ helm talos-hash upgrade prod');
    expect(succeed(talosHash(['help', 'status']))).toContain('Usage: helm talos-hash status');
    expect(succeed(talosHash(['version']))).toBe(`${VERSION}\n`);
  });

  test('passes stdin, arguments and the exit status as they are', () => {
    const name = 'a b $HOME "c".yaml';
    const old = join(scratch({ [name]: stream(template(), deployment()) }), name);
    const { status, stdout } = talosHash(
      ['diff', '--exit-code', '--', old, '-'],
      stream(template({ version: 'v1.9' }), deployment()),
    );
    expect([status, stdout]).toEqual([3, expect.stringContaining('MachineDeployment w')]);
  });

  test('does not take itself for the post-renderer', () => {
    expect(talosHash([], deployment())).toEqual({ status: 1, stdout: '', stderr: expect.stringContaining('dangling') });
  });

  test('completes commands, flags and values', () => {
    expect(complete('')).toEqual([...SUBCOMMANDS.keys(), ':4']);
    expect(complete('check', '--talos')).toEqual(['--talosctl', '--talos-mode', ':4']);
    expect(complete('check', '--format', '')).toEqual(['text', 'json', 'github', ':4']);
    expect(complete('check', '--format=j')).toEqual(['json', ':4']);
    expect(complete('explain', 'dangling-r')).toEqual(['dangling-reference', ':4']);
    expect(complete('help', 'up')).toEqual(['upgrade', ':4']);
    expect(complete('check', '--config', '')).toEqual([':0']);
  });
}

for (const version of HELMS) {
  describeWith(HELMS, `the plugin for both Helms, under ${version}`, () => {
    testCommands(version, folder);

    test('installs from a folder, which it builds, and works under either Helm', () => {
      const me = user(version);
      succeed(me.shell(folder, checkout('a folder/any name').path));
      me.expectBuilds(1);
      HELMS.forEach((each) => me.expectCommands(each));
      HELMS.forEach((each) => me.expectOtherPlugin(each));
      succeed(me.helm(['plugin', 'uninstall', 'talos-hash']));
      expect(me.plugins()).toEqual(['other']);
    });

    test('installs from a git URL', () => {
      const me = user(version);
      succeed(me.shell(withUrl(git, checkout().path), scratch()));
      me.expectBuilds(1);
      me.expectCommands();
      me.expectOtherPlugin('helm3');
    });

    test('installs from the tarball, with no npm', () => {
      const me = user(version, ['sh', 'tar', 'gzip']);
      succeed(me.shell(offline, withTarball()));
      me.expectCommands();
      me.expectOtherPlugin('helm3');
    });

    test('says what is missing when it cannot be built, and leaves other plugins working', () => {
      const me = user(version, ['sh']);
      expect(me.shell(folder, checkout().path)).toMatchObject({
        status: 1,
        stderr: expect.stringContaining('needs Node 20 and npm'),
      });
      expect(me.helm(['talos-hash', 'status'])).toMatchObject({
        status: 2,
        stderr: expect.stringContaining('is not built'),
      });
      me.expectOtherPlugin();
    });
  });
}

describeWith(['helm4'], 'the post-renderer plugin', () => {
  testCommands('helm4', rootFolder);

  function expectBoth(me) {
    expect(configRefs(me.postRendered())).toEqual(NAMES);
    me.expectCommands();
    me.expectOtherPlugin();
  }

  test('installs from a folder, which it builds, and takes the commands with it when it goes', () => {
    const me = user('helm4');
    const { path } = checkout('a folder/talos-hash');
    succeed(me.shell(rootFolder, path));
    me.expectBuilds(1);
    expectBoth(me);
    succeed(me.helm(['plugin', 'uninstall', 'talos-hash']));
    expect([me.plugins(), existsSync(join(path, 'plugins/helm4-commands/plugin.yaml'))]).toEqual([['other'], true]);
  });

  test('installs from a git URL, and builds again on update', () => {
    const me = user('helm4');
    const { path, commit } = checkout();
    succeed(me.shell(withUrl(rootGit, path), scratch()));
    expectBoth(me);
    writeFileSync(join(path, 'package.json'), read('package.json').replace(`"${VERSION}"`, '"9.9.9"'));
    commit();
    succeed(me.helm(['plugin', 'update', 'talos-hash']));
    me.expectBuilds(2);
    expect(succeed(me.helm(['talos-hash', '--version']))).toBe(`${LONG ? '9.9.9' : VERSION}\n`);
  });

  test('installs from the tarball, with no program but Node', () => {
    const me = user('helm4', []);
    const cwd = withTarball();
    succeed(me.shell(rootOffline, cwd));
    rmSync(cwd, { recursive: true });
    expectBoth(me);
  });

  test.each([
    [folder, rootFolder],
    [rootFolder, folder],
  ])('after "%s", "%s" is refused and breaks nothing', (first, second) => {
    const me = user('helm4');
    const cwd = withTarball();
    succeed(me.shell('tar -xzf *.tar.gz && mv talos-hash renamed', cwd));
    succeed(me.shell(first, join(cwd, 'renamed')));
    const before = me.plugins();
    expect(me.shell(second, join(cwd, 'renamed'))).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('already installed'),
    });
    expect(me.plugins()).toEqual(before);
    me.expectCommands();
    me.expectOtherPlugin();
  });
});

test.each(['.', 'plugins/talos-hash', 'plugins/helm4-commands'])("%s/plugin.yaml has the package's version", (path) => {
  expect(objectsOf(read(`${path}/plugin.yaml`))[0].version).toBe(VERSION);
});
