// An embedded chart under helm-controller, with Cluster API's manager to count the Machines.
import { CANNOT_BOOT, describeControllers } from '../../support/controllers/index.js';
import { FLUX_PROGRAMS, fromGit, useFlux } from '../../support/controllers/flux/index.js';
import { yamlOf } from '../../support/controllers/release.js';
import { helmRelease } from '../../support/flux.js';
import { embedded, toolsEnv } from '../../support/gitops.js';
import { chartOf } from '../../support/helm.js';
import { CLUSTER, workers } from '../../support/pools.js';
import { PROGRAMS, succeed, talosHash } from '../../support/programs.js';
import { configRefs, rendered } from '../../support/streams.js';

const pool = (name, disk) => yamlOf(workers(name, { disk, replicas: 1 }));
const hashedName = (name, disk) => rendered(pool(name, disk)).names[0];

describeControllers('an embedded chart under helm-controller', { programs: FLUX_PROGRAMS }, (rig) => {
  const withFlux = useFlux(rig.cluster);
  let plain, renaming;
  beforeAll(() => {
    plain = chartOf({ 'pools.yaml': pool('a', '{{ .Values.a }}') + pool('b', '{{ .Values.b }}') });
    renaming = embedded(plain);
  });
  const release = (chart, a, b, more) => helmRelease({ chart: fromGit(chart), values: { a, b }, ...more });

  /** Two pools of one machine, which Flux has deployed from the chart as it was. */
  async function running(more) {
    const site = withFlux(rig.site({ cluster: CLUSTER }));
    site.commit({ plain, renaming });
    expect(await site.deploy(release('plain', 'sda', 'sda', more))).toMatchObject({ ready: true, revision: 1 });
    await site.settle();
    const refs = () => configRefs(site.list('machinedeployments'));
    return { site, refs, since: site.mark() };
  }

  function plan(site, text) {
    const env = { ...toolsEnv('helm4'), ...site.env, KUBECTL_BIN: PROGRAMS.kubectl };
    const input = text.replace('namespace: default', `namespace: ${site.name}`);
    const { pools } = JSON.parse(succeed(talosHash(['plan', '--chart', renaming, '--format=json'], input, { env })));
    return Object.fromEntries(pools.map(({ name, machinesLost }) => [name, machinesLost]));
  }

  test('takes over with no roll, replaces what plan announces, and goes back with a revert', async () => {
    const { site, refs, since } = await running();
    // The chart's name and version are the same, so the controller sees nothing to do until it is forced.
    expect(await site.deploy(release('renaming', 'sda', 'sda'))).toMatchObject({ ready: true, revision: 1 });
    expect(await site.reconcile({ force: true })).toMatchObject({ ready: true, revision: 2 });
    await site.settle();
    expect([refs(), since()]).toEqual([['a', 'b'], { lost: {}, created: {} }]);

    expect(plan(site, release('renaming', 'sdb', 'sda'))).toEqual({ a: 1, b: 0 });
    expect(await site.deploy(release('renaming', 'sdb', 'sda'))).toMatchObject({ ready: true, revision: 3 });
    await site.settle();
    expect([refs(), since()]).toEqual([[hashedName('a', 'sdb'), 'b'], { lost: { a: 1 }, created: { a: 1 } }]);

    expect(await site.deploy(release('renaming', 'sda', 'sda'))).toMatchObject({ ready: true, revision: 4 });
    await site.settle();
    expect([refs(), since().created]).toEqual([['a', 'b'], { a: 2 }]);
  });

  test('takes over along with the first change, and replaces only the pool that changed', async () => {
    const { site, refs, since } = await running();
    expect(await site.deploy(release('renaming', 'sdb', 'sda'))).toMatchObject({ ready: true, revision: 2 });
    await site.settle();
    expect([refs(), since()]).toEqual([[hashedName('a', 'sdb'), 'b'], { lost: { a: 1 }, created: { a: 1 } }]);
    expect(site.list('talosconfigtemplates').map(({ metadata }) => metadata.name)).toContain('a');
  });

  test('is Ready while a pool is stuck on a config that cannot boot', async () => {
    const { site, since } = await running();
    const outcome = await site.deploy(release('renaming', CANNOT_BOOT, 'sda', { timeout: '40s' }));
    expect(outcome).toMatchObject({ ready: true, revision: 2 });
    await site.settle();
    expect(since()).toEqual({ lost: {}, created: { a: 1 } });
    expect(await site.reconcile()).toMatchObject({ ready: true, revision: 2 });
  });
});
