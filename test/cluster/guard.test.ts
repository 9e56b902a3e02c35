import { setTimeout as sleep } from 'node:timers/promises';
import { describeCluster } from '../support/cluster.js';
import { HELMS } from '../support/helm.js';
import { workers } from '../support/pools.js';
import { succeed, talosHash } from '../support/programs.js';
import { ENDLESS_HOOK, hashed, releaseIn } from '../support/upgrade.js';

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
    write(workers('a', { disk: 'sdb' }), ENDLESS_HOOK.replace('image: none', 'image: ""'));
    expect(upgrade([...YES, '--atomic'])).toMatchObject({ status: 1, outcome: 'failed' });
    expect(refs()).toEqual({ a: 'a' });

    write(workers('a'));
    expect(upgrade(YES)).toMatchObject({ status: 0, revision: 4 });
    write(workers('a', { disk: 'sdb' }));
    expect(upgrade(YES).status).toBe(0);
    const bypass = plain();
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
