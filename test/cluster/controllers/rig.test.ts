import { CANNOT_BOOT, conditionsOf, describeControllers } from '../../support/controllers/index.js';
import { blockDrain, failNode } from '../../support/controllers/workloads.js';
import { CLUSTER, controlPlane, streamOf, workers } from '../../support/pools.js';
import { succeed, talosHash } from '../../support/programs.js';

describeControllers('the controllers', {}, (rig) => {
  const deploy = (site, ...objects) => {
    succeed(site.apply(succeed(talosHash([], streamOf(objects)))));
    return site.settle();
  };
  const liveMachine = (site, name) => site.list('machines').find(({ metadata }) => metadata.name === name);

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
    const [full, broken] = ['full', 'broken'].map((name) =>
      liveMachine(site, site.machines().find(({ pool, ready }) => pool === name && !ready).name),
    );
    expect([full.status.phase, broken.status.phase]).toEqual(['Provisioning', 'Provisioned']);
    expect(conditionsOf(full)).toMatchObject({
      Ready: { status: 'False', reason: 'NotReady' },
      InfrastructureReady: { status: 'False', message: 'MetalMachine status.initialization.provisioned is false' },
      NodeHealthy: { status: 'Unknown', message: 'Waiting for MetalMachine to report spec.providerID' },
    });
    expect(conditionsOf(broken)).toMatchObject({
      Ready: { status: 'Unknown', reason: 'ReadyUnknown' },
      InfrastructureReady: { status: 'True', reason: 'Ready' },
      NodeHealthy: {
        status: 'Unknown',
        message: expect.stringMatching(/^Waiting for a Node with spec.providerID \S+ to exist$/),
      },
    });

    await deploy(site, workers('full'), workers('broken'));
    expect(since()).toEqual(rolled);
    expect(site.machines().map(({ ready }) => ready)).toEqual(Array(10).fill(true));
  });

  test('create no machine for a pool that is ahead of its control plane or four minors behind, and still delete', async () => {
    const site = rig.site({ cluster: CLUSTER });
    const type = { apiVersion: 'controlplane.cluster.x-k8s.io/v1alpha3', kind: 'HostedControlPlane' };
    const hosted = (version) => ({ ...type, metadata: { name: CLUSTER }, spec: { version } });
    const strategy = { type: 'RollingUpdate', rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } };
    await deploy(site, hosted('v1.34.1'), workers('ahead', { strategy }));

    const since = site.mark();
    const annotations = { 'machineset.cluster.x-k8s.io/skip-preflight-checks': 'KubernetesVersionSkew' };
    await deploy(
      site,
      workers('ahead', { strategy, version: 'v1.35.0' }),
      workers('behind', { replicas: 1, version: 'v1.30.9' }),
      workers('oldest', { replicas: 1, version: 'v1.31.0' }),
      workers('patch', { replicas: 1, version: 'v1.34.9' }),
      workers('unchecked', { replicas: 1, version: 'v1.35.0', annotations }),
    );
    expect(since()).toEqual({ lost: { ahead: 1 }, created: { oldest: 1, patch: 1, unchecked: 1 } });
    const scalingUp = (plural) => site.list(plural).flatMap((each) => conditionsOf(each).ScalingUp.message || []);
    const blocked = (version, how) =>
      `Scaling up from 0 to 1 replicas is blocked because:\n* MachineSet version (${version}) and ControlPlane version ` +
      `(1.34.1) do not conform to the kubernetes version skew policy as MachineSet version is ${how} ControlPlane ` +
      'version ("KubernetesVersionSkew" preflight check failed)';
    expect(scalingUp('machinesets')).toEqual([
      blocked('1.35.0', 'higher than'),
      blocked('1.30.9', 'more than 3 minor versions older than the'),
    ]);
    expect(scalingUp('machinedeployments')).toEqual([
      'Scaling up from 1 to 2 replicas',
      'Scaling up from 0 to 1 replicas',
    ]);

    await deploy(site, hosted('v1.35.0'));
    expect(since()).toEqual({ lost: { ahead: 2 }, created: { ahead: 2, oldest: 1, patch: 1, unchecked: 1 } });
  });

  test('keep a machine whose drain a budget blocks, and say why, until the budget goes or the drain times out', async () => {
    const site = rig.site({ cluster: CLUSTER });
    const pools = (disk) => [
      workers('patient', { replicas: 1, disk }),
      workers('timed', { replicas: 1, disk, drainSeconds: 2 }),
    ];
    await deploy(site, pools('sda'));
    const [patient, timed] = site.list('machines').map(({ metadata }) => metadata.name);
    const unblock = blockDrain(site, patient);
    blockDrain(site, timed, 'cache');

    await deploy(site, pools('sdb'));
    expect(liveMachine(site, timed)).toBeUndefined();
    const draining = liveMachine(site, patient);
    expect(draining.status.phase).toBe('Deleting');
    expect(conditionsOf(draining)).toMatchObject({
      Deleting: {
        status: 'True',
        reason: 'DrainingNode',
        message:
          `Drain not completed yet (started at ${draining.status.deletion.nodeDrainStartTime}):\n` +
          `* Pod ${site.name}/database: cannot evict pod as it would violate the pod's disruption budget. ` +
          'The disruption budget database needs 1 healthy pods and has 1 currently',
      },
      Ready: { status: 'False', message: '* Deleting: Machine deletion in progress, stage: DrainingNode' },
      Available: { status: 'False', reason: 'NotReady' },
      NodeHealthy: { status: 'True' },
    });
    expect(site.list('machinedeployments')[0].status).toMatchObject({ replicas: 2, availableReplicas: 1 });

    unblock();
    await site.settle();
    expect(site.list('machines').map(({ status }) => status.phase)).toEqual(['Running', 'Running']);
    expect(site.list('pods').map(({ metadata }) => metadata.name)).toEqual(['cache']);
  });

  test('count a machine as unavailable while its Node is not Ready, and do not replace it', async () => {
    const site = rig.site({ cluster: CLUSTER });
    await deploy(site, workers('w'));
    const since = site.mark();
    const { name } = site.machines()[0];
    const available = () => site.list('machinedeployments')[0].status.availableReplicas;

    const recover = failNode(site, name);
    await site.settle();
    expect([available(), liveMachine(site, name).status.phase]).toEqual([1, 'Running']);
    expect(conditionsOf(liveMachine(site, name))).toMatchObject({
      NodeHealthy: { status: 'False', reason: 'NodeNotHealthy' },
      Ready: { status: 'False', reason: 'NotReady' },
      Available: { status: 'False', reason: 'NotReady' },
    });

    recover();
    await site.settle();
    expect([available(), since()]).toEqual([2, { lost: {}, created: {} }]);
  });
});
