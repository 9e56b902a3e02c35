import { describeControllers } from '../../support/controllers/index.js';
import { releaseIn, yamlOf } from '../../support/controllers/release.js';
import { IMMUTABLE } from '../../support/cluster.js';
import { CLUSTER, workers } from '../../support/pools.js';

/** The disk in the config that the provider wrote for each Machine or MachinePool. */
const disksIn = (site, plural) =>
  site.list(plural).map(({ spec }) => {
    const { dataSecretName } = (spec.template?.spec ?? spec).bootstrap;
    const { data } = site.call('GET', `/api/v1/namespaces/${site.name}/secrets/${dataSecretName}`);
    return /disk: \/dev\/(\w+)/.exec(atob(data.value))[1];
  });

describeControllers("with Sidero's bootstrap provider", { realBootstrap: true, programs: ['helm3'] }, (rig) => {
  test('the webhook refuses an edit under a fixed name, and a new name brings it to new machines', async () => {
    const site = rig.site({ cluster: CLUSTER });
    const release = releaseIn(site, 'helm3');
    await release.deploy(workers('blue'));
    expect(disksIn(site, 'machines')).toEqual(['sda', 'sda']);

    site.apply(yamlOf(workers('fixed')[0]));
    const { stderr } = site.apply(yamlOf(workers('fixed', { disk: 'sdb' })[0]));
    expect(stderr).toMatch(new RegExp(`admission webhook .* denied the request: ${IMMUTABLE}`));

    const since = site.mark();
    await release.deploy(workers('blue', { disk: 'sdb' }));
    expect(since()).toEqual({ lost: { blue: 2 }, created: { blue: 2 } });
    expect(disksIn(site, 'machines')).toEqual(['sdb', 'sdb']);
  });
});
