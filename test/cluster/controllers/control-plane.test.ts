// What a TalosControlPlane does. Under `npm run test:controllers`, Sidero's real provider runs it.
import { CANNOT_BOOT, conditionsOf, describeControllers } from '../../support/controllers/index.js';
import { blockDrain } from '../../support/controllers/workloads.js';
import { CLUSTER, controlPlane, machinePool, staticMachine, workers } from '../../support/pools.js';
import { succeed } from '../../support/programs.js';

describeControllers('a control plane', { realControlPlane: true }, (rig) => {
  const deploy = (site, ...objects) => {
    succeed(site.apply(objects.flat()));
    return site.settle();
  };
  const newSite = () => rig.site({ cluster: CLUSTER, controlPlane: 'cp' });
  const liveIn = (site) => site.list('taloscontrolplanes')[0];

  test('is not Ready and reports its old version while it upgrades, and no worker is created meanwhile', async () => {
    const site = newSite();
    site.configure({ hosts: { cp: 1 } });
    await deploy(site, controlPlane('cp', { replicas: 1 }), workers('w', { replicas: 1 }));
    expect(conditionsOf(liveIn(site)).Ready.status).toBe('True');
    expect(conditionsOf(liveIn(site)).MachinesSpecUpToDate).toBeUndefined();

    const since = site.mark();
    const version = 'v1.34.2';
    await deploy(site, controlPlane('cp', { replicas: 1, version }));
    await deploy(site, workers('w', { replicas: 1, version }));
    expect(since()).toEqual({ lost: {}, created: { cp: 1 } });
    const scalingDown = {
      status: 'False',
      reason: 'ScalingDown',
      message: 'Scaling down control plane to 1 replicas (actual 2)',
    };
    expect(liveIn(site).status).toMatchObject({ version: 'v1.34.1', ready: true, replicas: 2, readyReplicas: 1 });
    expect(conditionsOf(liveIn(site))).toMatchObject({
      Ready: scalingDown,
      Resized: scalingDown,
      MachinesSpecUpToDate: {
        status: 'False',
        reason: 'RollingUpdateInProgress',
        message: 'Rolling 1 replicas with outdated spec (1 replicas up to date)',
      },
    });
    const newSet = site.list('machinesets').find(({ spec }) => spec.template.spec.version === version);
    expect(conditionsOf(newSet).ScalingUp).toMatchObject({
      status: 'True',
      message:
        'Scaling up from 0 to 1 replicas is blocked because:\n' +
        `* TalosControlPlane ${site.name}/cp is upgrading ("ControlPlaneIsStable" preflight check failed)`,
    });

    site.configure({});
    await site.settle();
    expect(since()).toEqual({ lost: { cp: 1, w: 1 }, created: { cp: 1, w: 1 } });
    const deleted = site.events().filter(({ event }) => event === 'deleted');
    expect(deleted.map(({ pool }) => pool)).toEqual(['cp', 'w']);
    expect(liveIn(site).status.version).toBe(version);
    const isTrue = { status: 'True' };
    expect(conditionsOf(liveIn(site))).toMatchObject({ Ready: isTrue, Resized: isTrue, MachinesSpecUpToDate: isTrue });
  });

  test('keeps a machine that never joined when its spec goes back, until someone deletes that machine', async () => {
    const site = newSite();
    await deploy(site, controlPlane('cp', { replicas: 1 }));
    const since = site.mark();
    await deploy(site, controlPlane('cp', { replicas: 1, disk: CANNOT_BOOT }));
    await deploy(site, controlPlane('cp', { replicas: 1 }));
    const stuck = site.machines().filter(({ ready }) => !ready);
    expect(stuck).toHaveLength(1);
    expect(conditionsOf(liveIn(site)).Ready.status).toBe('False');

    succeed(site.kubectl('delete', 'machine', stuck[0].name));
    await site.settle();
    expect(since()).toEqual({ lost: {}, created: { cp: 1 } });
    expect(conditionsOf(liveIn(site)).Ready.status).toBe('True');
  });

  test('goes with its Cluster, after every worker, and no budget holds them', async () => {
    const site = newSite();
    const pools = [workers('w', { replicas: 1 }), machinePool('group', { replicas: 1 }), staticMachine('static')];
    await deploy(site, controlPlane('cp', { replicas: 1 }), ...pools);
    blockDrain(site, site.machines().find(({ pool }) => pool === 'w').name);

    const since = site.mark();
    succeed(site.kubectl('delete', 'clusters.cluster.x-k8s.io', CLUSTER));
    await site.settle();
    expect(since()).toEqual({ lost: { cp: 1, w: 1, static: 1 }, created: {} });
    expect(site.events().at(-1)).toMatchObject({ event: 'deleted', pool: 'cp' });
    expect(site.list('clusters,taloscontrolplanes,machinedeployments,machinesets,machinepools,machines')).toEqual([]);
  });
});
