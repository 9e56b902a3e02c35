import { setTimeout as sleep } from 'node:timers/promises';
import { describeCluster } from '../support/cluster.js';
import { HELMS } from '../support/helm.js';
import { workers } from '../support/pools.js';
import { succeed, talosHash } from '../support/programs.js';
import { objectsOf } from '../support/streams.js';
import { FAILING_HOOK, hashed, releaseIn } from '../support/upgrade.js';

const YES = ['--roll-timeout=0', '--yes'];
const UNMARK = ['annotate', 'machinedeployment', 'a', 'talos-hash/upgrade-'];

describeCluster('the guard', { programs: HELMS }, (cluster) => {
  beforeAll(async () => {
    succeed(cluster.apply(succeed(talosHash(['guard']))));
    const probe = cluster.namespace();
    succeed(probe.apply(workers('a', { annotations: { 'talos-hash/upgrade': '{}' } })));
    while (probe.kubectl(...UNMARK, '--dry-run=server').status === 0) await sleep(100);
  });

  test.each(HELMS)('stops an upgrade that bypasses us, and nothing else, under %s', (version) => {
    const site = cluster.namespace();
    const { write, plain, upgrade, helm, refs, live } = releaseIn(site, version);
    write(workers('a'));
    succeed(plain());

    // The very first upgrade fails, and goes back to a revision that has no mark.
    write(workers('a', { disk: 'sdb' }), FAILING_HOOK);
    expect(upgrade([...YES, '--atomic'])).toMatchObject({ status: 1, outcome: 'failed' });
    expect(refs()).toEqual({ a: 'a' });

    write(workers('a'));
    expect(upgrade(YES)).toMatchObject({ status: 0, revision: 4 });
    write(workers('a', { disk: 'sdb' }));
    expect(upgrade(YES).status).toBe(0);
    const bypass = plain('--take-ownership');
    expect(bypass.status).toBe(1);
    expect(bypass.stderr).toContain(`Run: helm talos-hash upgrade prod CHART -n ${site.name}.`);
    expect(refs()).toEqual({ a: hashed('a') });

    expect(upgrade(YES)).toMatchObject({ status: 0, machinesLost: 0 });
    succeed(site.kubectl('patch', 'machinedeployment', 'a', '--type=merge', '--patch={"spec":{"minReadySeconds":5}}'));
    succeed(helm('rollback', 'prod', '4'));
    expect(refs()).toEqual({ a: 'a' });

    expect(site.kubectl(...UNMARK).status).toBe(1);
    const [, override] = /all the same: kubectl (.*=true)/.exec(bypass.stderr);
    succeed(site.kubectl(...override.split(' ')));
    succeed(site.kubectl(...UNMARK, '--dry-run=server'));
    succeed(helm('uninstall', 'prod'));
    expect(live('machinedeployments')).toEqual({});
  });

  test('names each resource as the server does, and covers every core kind that can hold a pool', () => {
    const [policy] = objectsOf(succeed(talosHash(['guard'])));
    const [core] = policy.spec.matchConstraints.resourceRules;
    const served = cluster
      .call('GET', `/apis/${core.apiGroups[0]}/v1beta1`)
      .resources.filter(({ name }) => !name.includes('/'));
    expect(core.resources.map((resource) => served.find(({ name }) => name === resource)?.kind).sort()).toEqual([
      'Cluster',
      'ClusterClass',
      'Machine',
      'MachineDeployment',
      'MachinePool',
      'MachineSet',
    ]);
  });

  test.each(HELMS)('stops an upgrade of a ClusterClass that bypasses us, under %s', (version) => {
    const { write, plain, upgrade, live } = releaseIn(cluster.namespace(), version);
    const chart = (disk) => {
      const [config, host, { apiVersion, spec }] = workers('a', { disk });
      const { bootstrap, infrastructureRef } = spec.template.spec;
      const template = { bootstrap: { ref: bootstrap.configRef }, infrastructure: { ref: infrastructureRef } };
      const machineDeployments = [{ class: 'a', template }];
      return [
        config,
        host,
        { apiVersion, kind: 'ClusterClass', metadata: { name: 'k' }, spec: { workers: { machineDeployments } } },
      ];
    };
    write(chart('sda'));
    expect(upgrade(YES).status).toBe(0);

    const bypass = plain('--take-ownership');
    expect(bypass.status).toBe(1);
    expect(bypass.stderr).toContain('kubectl annotate clusterclasses.cluster.x-k8s.io k ');
    expect(live('clusterclasses').k.spec.workers.machineDeployments[0].template.bootstrap.ref.name).toEqual(
      hashed('a'),
    );
  });

  test('can be bound to one namespace', () => {
    const binding = succeed(
      cluster.apply(succeed(talosHash(['guard', '--only=tenant-a'])), '--dry-run=server', '-o=json'),
    );
    expect(JSON.parse(binding).items[1].spec.matchResources.namespaceSelector).toEqual({
      matchLabels: { 'kubernetes.io/metadata.name': 'tenant-a' },
    });
    expect(talosHash(['guard', '--only=No Namespace']).status).toBe(2);
  });
});
