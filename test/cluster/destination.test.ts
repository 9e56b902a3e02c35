import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeCluster, useCluster } from '../support/cluster.js';
import { HELMS } from '../support/helm.js';
import { streamOf, workers } from '../support/pools.js';
import { PROGRAMS, ROOT, run, scratch, succeed, talosHash } from '../support/programs.js';
import { releaseIn } from '../support/upgrade.js';

const kubeconfigOf = ({ env }) => JSON.parse(readFileSync(env.KUBECONFIG, 'utf8'));

/** One kubeconfig, whose current context `home` is not the one called `away`. */
function twoContexts(sites) {
  const entries = (list) => Object.entries(sites).map(([name, site]) => ({ ...kubeconfigOf(site)[list][0], name }));
  const contexts = Object.keys(sites).map((name) => ({ name, context: { cluster: name, user: name } }));
  const config = {
    ...kubeconfigOf(sites.home),
    clusters: entries('clusters'),
    users: entries('users'),
    contexts,
    'current-context': 'home',
  };
  const file = join(scratch(), 'kubeconfig');
  writeFileSync(file, JSON.stringify(config), { mode: 0o600 });
  return file;
}

const clusterCommands = (chart) => [
  ['upgrade', 'prod', chart, '--roll-timeout=0', '--yes'],
  ['plan'],
  ['adopt', '--config', join(scratch(), 'pins.yaml')],
  ['previous', 'prod'],
  ['status'],
  ['prune'],
];

describeCluster('the cluster that a command reaches', { programs: HELMS }, (cluster) => {
  const other = useCluster();

  test("is Helm's, as far as its server and identity go", async () => {
    const site = cluster.namespace();
    const { write, upgrade, env, history } = releaseIn(site, 'helm3');
    succeed(site.kubectl('create', 'serviceaccount', 'nobody'));
    const [admin, nobody] = [site, await site.as('nobody')].map(kubeconfigOf);
    const status = (more) => talosHash(['status'], '', { env: { ...env, ...more } });
    expect(status({ HELM_KUBETOKEN: nobody.users[0].user.token }).stderr).toContain('serviceaccount');
    expect(status({ HELM_KUBEASUSER: 'ann' }).stderr).toContain('User "ann" cannot');
    expect(status({ HELM_KUBEASUSER: 'ann', HELM_KUBEASGROUPS: 'a,system:masters' }).status).toBe(0);

    write(workers('a'));
    expect(upgrade(['--roll-timeout=0', '--kube-as-user=bob'])).toMatchObject({
      status: 2,
      message: expect.stringContaining('User "bob" cannot'),
    });
    const { server, 'certificate-authority': authority } = admin.clusters[0].cluster;
    const flags = [
      `--kube-apiserver=${server}`,
      `--kube-ca-file=${authority}`,
      `--kube-token=${admin.users[0].user.token}`,
    ];
    const KUBECONFIG = join(scratch({ empty: '' }), 'empty');
    expect(upgrade(['--roll-timeout=0', '--yes', '-n', site.name, ...flags], { KUBECONFIG })).toMatchObject({
      status: 0,
      context: server,
    });
    expect(history()).toEqual(['deployed']);
  });

  test('is in doubt when the config file names a namespace and Helm was given none', () => {
    const site = cluster.namespace();
    const { env } = releaseIn(site, 'helm3');
    const config = join(scratch({ config: 'namespace: tenant-a\n' }), 'config');
    const { status, stderr } = talosHash(['previous', 'prod', '--config', config], '', {
      env: { ...env, HELM_NAMESPACE: site.name },
    });
    expect([status, stderr]).toEqual([2, expect.stringContaining('pass -n tenant-a')]);
  });

  describe('with two contexts', () => {
    let KUBECONFIG;
    beforeAll(() => {
      KUBECONFIG = twoContexts({ home: other, away: cluster });
    });

    test('a lost server ends an upgrade with where it stands', async () => {
      const { write, start, history } = releaseIn(other.namespace(), 'helm4');
      write(workers('a'));
      const running = start(['--yes', '--roll-timeout=30s']);
      await running.until((stderr) => stderr.includes('/a: '));
      expect(history()).toEqual(['deployed']);
      await other.stop();
      const { status, stderr } = await running.ended;
      expect(status).toBe(2);
      expect(stderr).toMatch(
        /Trying again.*Revision 1 is deployed, and its pools may be rolling\. Run the same command again/s,
      );
    });

    test.each(['--context', '--kube-context'])('every command takes %s', (flag) => {
      const site = cluster.namespace();
      const { write, chart, env } = releaseIn(site, 'helm4');
      write(workers('a'));
      for (const command of clusterCommands(chart)) {
        const { status, stderr } = talosHash([...command, flag, 'away', '-n', site.name], streamOf(workers('a')), {
          env: { ...env, KUBECONFIG },
        });
        expect([command[0], status, stderr]).toEqual([command[0], 0, expect.stringContaining('context away,')]);
      }
    });

    test.each(HELMS)('every command of %s talos-hash stays with the one that Helm was given', async (version) => {
      // With its server gone, any request to the current context fails the command that makes it.
      await other.stop();
      const site = cluster.namespace();
      const { write, chart, env, history } = releaseIn(site, version);
      const helm = (args, input) => run(PROGRAMS[version], args, { env: { ...env, KUBECONFIG }, input });
      succeed(helm(['plugin', 'install', join(ROOT, 'plugins/talos-hash')]));
      write(workers('a'));
      for (const command of clusterCommands(chart)) {
        const { status, stderr } = helm(
          ['talos-hash', ...command, '--kube-context', 'away', '-n', site.name],
          streamOf(workers('a')),
        );
        expect([command[0], status, stderr]).toEqual([
          command[0],
          0,
          expect.stringContaining(`context away, namespace ${site.name}`),
        ]);
      }
      expect(history()).toEqual(['deployed']);
      const checked = helm(['talos-hash', 'check', '-n', 'offline', '--format=json'], streamOf(workers('a')));
      expect(JSON.parse(checked.stdout).templates).toMatchObject([{ namespace: 'offline' }]);
      expect(helm(['talos-hash', 'status']).status).toBe(2);
    });
  });
});
