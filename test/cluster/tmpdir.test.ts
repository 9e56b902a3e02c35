import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describeCluster } from '../support/cluster.js';
import { worker } from '../support/configs.js';
import { helmRelease } from '../support/flux.js';
import { fluxSource, FROM_GIT, poolsRelease, toolsEnv } from '../support/gitops.js';
import { HELMS } from '../support/helm.js';
import { workers } from '../support/pools.js';
import { describeWith, EXECUTABLE, PROGRAMS, ROOT, run, scratch, succeed, talosHash } from '../support/programs.js';
import { hashed, releaseIn } from '../support/upgrade.js';

const EXAMPLE = join(ROOT, 'examples/pools');

/** Each gives TMPDIR for a working folder. */
const TMPDIRS = {
  long: (cwd) => join(cwd, 'x'.repeat(120)),
  'with a colon': (cwd) => join(cwd, 'a:b'),
  'with other special characters': (cwd) => join(cwd, `a b,c=$HOME"'[*]\\é`),
  relative: () => '-a b',
};

/** A working folder, and a TMPDIR of that sort. */
function place(sort, files) {
  const cwd = scratch(files);
  const TMPDIR = TMPDIRS[sort](cwd);
  const folder = TMPDIR.startsWith('/') ? TMPDIR : join(cwd, TMPDIR);
  mkdirSync(folder);
  return { cwd, TMPDIR, leftovers: () => readdirSync(folder) };
}

function script(text) {
  const file = join(scratch({ script: `#!/bin/sh\n${text}\n` }), 'script');
  chmodSync(file, 0o755);
  return file;
}

describeCluster('upgrade', { programs: HELMS }, (cluster) => {
  describe.each(HELMS)('under %s', (version) => {
    test.each(Object.keys(TMPDIRS))('takes a token and piped values when TMPDIR is %s', (sort) => {
      const site = cluster.namespace();
      const { chart, env, write, refs, live } = releaseIn(site, version);
      const { cwd, TMPDIR, leftovers } = place(sort);
      write(workers('a'), 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: piped}\ndata: {{ toJson .Values }}\n');
      const kubeconfig = JSON.parse(readFileSync(env.KUBECONFIG, 'utf8'));
      const { token } = kubeconfig.users[0].user;
      const KUBECONFIG = join(cwd, 'kubeconfig');
      const users = [{ name: 'test', user: { token: 'expired' } }];
      writeFileSync(KUBECONFIG, JSON.stringify({ ...kubeconfig, users }), { mode: 0o600 });

      const args = ['upgrade', 'prod', chart, '--roll-timeout=0', '--yes', `--kube-token=${token}`, '--values=-'];
      succeed(talosHash(args, 'from: stdin', { cwd, env: { ...env, KUBECONFIG, TMPDIR } }));
      expect([refs(), live('configmaps').piped.data]).toEqual([{ a: hashed('a') }, { from: 'stdin' }]);
      expect(leftovers()).toEqual([]);
    });
  });
});

describeWith([...HELMS, 'kustomize', 'talosctl'], 'the commands that need no cluster', () => {
  const postRenderers = [{ kustomize: { images: [{ name: 'a', newTag: 'b' }] } }];
  const FILES = { 'release.yaml': helmRelease({ chart: FROM_GIT, postRenderers }) };
  const FLUX = ['flux', 'release.yaml', '--chart', EXAMPLE];

  describe.each(HELMS)('under %s', (version) => {
    let usual;
    beforeAll(() => {
      usual = succeed(talosHash(FLUX, '', { cwd: scratch(FILES), env: toolsEnv(version) }));
    });

    test.each(Object.keys(TMPDIRS))('flux and embed work when TMPDIR is %s', (sort) => {
      const { cwd, TMPDIR, leftovers } = place(sort, FILES);
      const options = { cwd, env: { ...toolsEnv(version), TMPDIR } };
      expect(succeed(talosHash(FLUX, '', options))).toBe(usual);
      succeed(talosHash(['embed', EXAMPLE, '--output=pools.tgz'], '', options));
      expect([existsSync(join(cwd, 'pools.tgz')), leftovers()]).toEqual([true, []]);
    });
  });

  test.each(Object.keys(TMPDIRS))('check --talosctl works when TMPDIR is %s', (sort) => {
    const { cwd, TMPDIR, leftovers } = place(sort);
    const codesFor = (config) => {
      const args = ['check', '--talosctl', '--talos-mode=metal', '--format=json'];
      const { stdout } = talosHash(args, worker(config), { cwd, env: { TALOSCTL_BIN: PROGRAMS.talosctl, TMPDIR } });
      return JSON.parse(stdout).findings.map(({ code }) => code);
    };
    expect(codesFor({ strategicPatches: ['machine: {install: {disk: /dev/sda}}'] })).toEqual([]);
    expect(codesFor({})).toEqual([expect.stringContaining('talosctl')]);
    expect(leftovers()).toEqual([]);
  });

  test.each(Object.keys(TMPDIRS))('a chart comes from Git when TMPDIR is %s', (sort) => {
    const repository = scratch();
    const git = (...args) => succeed(run('git', ['-C', repository, ...args]));
    git('init');
    git(`--work-tree=${EXAMPLE}`, 'add', '.');
    git('-c', 'user.name=t', '-c', 'user.email=t@example.com', 'commit', '--no-gpg-sign', '--message=chart');
    git('update-ref', 'refs/tags/v1', 'HEAD');
    const url = 'https://git.invalid/pools';
    const toFolder = {
      GIT_CONFIG_COUNT: '1',
      GIT_CONFIG_KEY_0: `url.${repository}.insteadOf`,
      GIT_CONFIG_VALUE_0: url,
    };
    const source = fluxSource('GitRepository', 'flux-system', { url, ref: { tag: 'v1' } });
    const release = poolsRelease('demo', { chart: { spec: { ...FROM_GIT.spec, chart: '.' } } });

    const { cwd, TMPDIR, leftovers } = place(sort);
    const env = { ...toolsEnv('helm4'), ...toFolder, TMPDIR };
    const { stdout } = talosHash(['check', '--format=json'], `${source}---\n${release}`, { cwd, env });
    expect([JSON.parse(stdout).templates, leftovers()]).toMatchObject([[{ sourceName: 'demo-general' }], []]);
  });

  test('the relay is in private folders, keeps no machine config in a file, and leaves no link behind', () => {
    const { cwd, TMPDIR } = place('with a colon', FILES);
    // After Helm has used the relay, this lists the first folder of HELM_PLUGINS and the folder that holds it.
    const HELM_BIN = script(`"$REAL_HELM" "$@" || exit
      case "$*" in *talos-hash-relay*)
        link=\${HELM_PLUGINS%%:*}
        echo "$link" >link; ls -ldL "$link" "\${link%/*}" | cut -c1-10 >modes; (cd "$link" && find . -type f | sort) >files
      esac`);
    succeed(talosHash(FLUX, '', { cwd, env: { ...toolsEnv('helm4'), HELM_BIN, REAL_HELM: PROGRAMS.helm4, TMPDIR } }));
    const linesOf = (name) => readFileSync(join(cwd, name), 'utf8').trim().split('\n');
    expect(linesOf('modes')).toEqual(['drwx------', 'drwx------']);
    expect(linesOf('files')).toEqual(['./relay/plugin.yaml', './relay/relay.cjs']);
    expect(existsSync(dirname(linesOf('link')[0]))).toBe(false);
  });

  const refusal = (folder, reason) => ({
    status: 2,
    stdout: '',
    stderr: `talos-hash: cannot write to the temporary folder ${folder} (set TMPDIR to choose another): ${reason}\n`,
  });

  test.each([
    ['missing', 'no such file or directory'],
    ['release.yaml', 'not a directory'],
  ])('the TMPDIR %s is wrong usage', (TMPDIR, reason) => {
    const options = { cwd: scratch(FILES), env: { ...toolsEnv('helm4'), TALOSCTL_BIN: PROGRAMS.talosctl, TMPDIR } };
    expect(talosHash(FLUX, '', options)).toEqual(refusal(TMPDIR, reason));
    expect(talosHash(['check', '--talosctl'], worker({}), options)).toEqual(refusal(TMPDIR, reason));
  });

  test('a read-only TMPDIR is wrong usage', () => {
    const cwd = scratch();
    chmodSync(cwd, 0o555);
    // Root may write anywhere, so the run gives up root once it has read its own code.
    const start = 'require(process.argv[1]); if (process.getuid() === 0) process.setuid(65534)';
    const args = ['-e', start, EXECUTABLE, 'embed', 'repository/pools', '--output=pools.tgz'];
    const env = { ...toolsEnv(), TMPDIR: cwd };
    expect(run(process.execPath, args, { cwd, env })).toEqual(refusal(cwd, 'permission denied'));
  });
});

describeCluster('upgrade with a missing TMPDIR', { programs: HELMS }, (cluster) => {
  test.each(HELMS)('is wrong usage under %s, and installs nothing', (version) => {
    const { write, upgrade, history } = releaseIn(cluster.namespace(), version);
    write(workers('a'));
    const { status, stderr } = upgrade([], { TMPDIR: join(scratch(), 'missing') });
    expect([status, stderr, history()]).toEqual([2, expect.stringMatching(/set TMPDIR.*no such file/), []]);
  });
});
