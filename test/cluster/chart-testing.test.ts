import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { describeCluster } from '../support/cluster.js';
import { HELMS, helmWithPlugin } from '../support/helm.js';
import { pathWith, snippets } from '../support/hosts.js';
import { EXECUTABLE, PROGRAMS, ROOT, run, scratch } from '../support/programs.js';

describeCluster('chart-testing', { programs: ['ct', ...HELMS] }, (cluster) => {
  test.each(HELMS)('installs the example through the post-renderer, with %s', (version) => {
    const namespace = cluster.namespace();
    const cwd = scratch();
    cpSync(join(ROOT, 'examples/pools'), join(cwd, 'examples/pools'), { recursive: true });
    const { ct, kubectl } = PROGRAMS;
    const env = {
      ...helmWithPlugin(version, namespace.env).env,
      PATH: pathWith({
        ct,
        kubectl,
        helm: PROGRAMS[version],
        ...(version === 'helm3' && { 'talos-hash': EXECUTABLE }),
      }),
      HOME: cwd,
      // It would wait for a namespace of its own to go, and our server has no controller for that.
      CT_NAMESPACE: namespace.name,
    };
    const { status, stdout, stderr } = run('sh', ['-ec', snippets('chart-testing')[0]], { cwd, env, timeout: 90_000 });
    expect([status, stdout + stderr]).toEqual([0, expect.stringContaining('All charts installed successfully')]);
    // Helm keeps them through the uninstall.
    expect(namespace.list('talosconfigtemplates').map(({ metadata }) => metadata.name)).toEqual([
      expect.stringMatching(/-general-[0-9a-f]{6}$/),
      expect.stringMatching(/-storage-[0-9a-f]{6}$/),
    ]);
  });
});
