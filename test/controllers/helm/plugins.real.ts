// The manual's snippets for other Helm plugins.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { pathFrom } from '../../support/built-programs.js';
import { describeCluster } from '../../support/cluster.js';
import { HELMS, helmWithPlugin } from '../../support/helm.js';
import { pathWith, snippets } from '../../support/hosts.js';
import { EXECUTABLE, isolatedEnv, PROGRAMS, ROOT, run, scratch, succeed } from '../../support/programs.js';

const POOLS = join(ROOT, 'examples/pools');

describeCluster('helm-diff', { programs: HELMS }, (cluster) => {
  describe.each(HELMS)('with %s', (version) => {
    let diff;
    beforeAll(() => {
      const namespace = cluster.namespace();
      const helm = helmWithPlugin(version, { ...namespace.env, HELM_NAMESPACE: namespace.name });
      const plugin = scratch({ 'plugin.yaml': 'name: diff\nversion: 1.0.0\ncommand: $HELM_DIFF_PROGRAM\n' });
      succeed(helm.plain('plugin', 'install', plugin));
      succeed(helm.hashed('install', 'demo', POOLS));
      const env = {
        ...helm.env,
        HELM_DIFF_PROGRAM: pathFrom('TALOS_HASH_HELM_DIFF', "helm-diff's program"),
        PATH: pathWith({ helm: PROGRAMS[version], ...(version === 'helm3' && { 'talos-hash': EXECUTABLE }) }),
      };
      const command = snippets('helm-diff')[0].trim().replaceAll('tenant-a', namespace.name);
      diff = (flags = '') => succeed(run('sh', ['-ec', `${command} ${flags}`], { cwd: ROOT, env }));
    });

    test('shows nothing for an unchanged chart', () => {
      expect(diff()).toBe('');
    });

    test('shows a changed spec as a new template, and the pool that moves to it', () => {
      const text = diff('--set pools.general.installDisk=/dev/sdb');
      expect(text).toMatch(/demo-general-e0e84f, TalosConfigTemplate .* has been added/);
      expect(text).toMatch(/demo-general, MachineDeployment .* has changed/);
      expect(text).not.toContain('demo-storage, MachineDeployment');
    });
  });
});

describe('helm-unittest', () => {
  function unittest(suite) {
    const chart = scratch({ 'tests/pools_test.yaml': suite });
    cpSync(POOLS, chart, { recursive: true });
    const env = { ...isolatedEnv(), PATH: pathWith({ 'talos-hash': EXECUTABLE }) };
    const { status, stdout, stderr } = run(pathFrom('TALOS_HASH_HELM_UNITTEST', "helm-unittest's program"), [chart], {
      env,
    });
    return { status, text: stdout + stderr };
  }
  const [suite] = snippets('helm-unittest');

  test("passes the manual's suite", () => {
    expect(unittest(suite)).toEqual({ status: 0, text: expect.stringMatching(/Tests: +1 passed/) });
  });

  test('fails it when the name moves', () => {
    const changed = `${suite}set: {pools.general.installDisk: /dev/sdb}\n`;
    expect(unittest(changed)).toEqual({ status: 1, text: expect.stringContaining('demo-general-e0e84f') });
  });
});
