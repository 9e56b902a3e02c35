import { CANNOT_BOOT, describeControllers } from '../../support/controllers/index.js';
import { CLUSTER, controlPlane, streamOf, workers } from '../../support/pools.js';
import { succeed, talosHash } from '../../support/programs.js';

describeControllers('the controllers', {}, (rig) => {
  const deploy = (site, ...objects) => {
    succeed(site.apply(succeed(talosHash([], streamOf(objects)))));
    return site.settle();
  };

  test('roll, wait for a host or a boot, and go back at no cost', async () => {
    const site = rig.site({ cluster: CLUSTER, controlPlane: 'cp' });
    site.configure({ hosts: { full: 2 } });
    await deploy(site, controlPlane('cp'), workers('plain', { replicas: 3 }), workers('full'), workers('broken'));
    expect(site.machines().filter(({ ready }) => ready)).toHaveLength(10);

    const since = site.mark();
    await deploy(
      site,
      controlPlane('cp', { disk: 'sdb' }),
      workers('plain', { replicas: 3, disk: 'sdb' }),
      workers('full', { disk: 'sdb' }),
      workers('broken', { disk: CANNOT_BOOT }),
    );
    const rolled = { lost: { cp: 3, plain: 3 }, created: { cp: 3, plain: 3, full: 1, broken: 1 } };
    expect(since()).toEqual(rolled);

    await deploy(site, workers('full'), workers('broken'));
    expect(since()).toEqual(rolled);
    expect(site.machines().map(({ ready }) => ready)).toEqual(Array(10).fill(true));
  });
});
