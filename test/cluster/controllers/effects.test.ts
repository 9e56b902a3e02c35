// What diff and plan say of an edit, against the Machines that then go. Each row is a pool; they run side by side.
import { setTimeout as sleep } from 'node:timers/promises';
import { diff } from '../../../src/index.js';
import { describeControllers } from '../../support/controllers/index.js';
import { lossesIn, releaseIn, yamlOf } from '../../support/controllers/release.js';
import { autoscaled, CLUSTER, controlPlane, machinePool, PAUSED, staticMachine, workers } from '../../support/pools.js';
import { succeed } from '../../support/programs.js';

const ON_DELETE = { type: 'OnDelete' };
const NOW = 'now';

/** [pool, before, after, effects, machines lost, what diff says where it cannot know as much] */
const EDITS = [
  ['config', { replicas: 2 }, { replicas: 2, disk: 'sdb' }, ['replace'], 2],
  ['version', {}, { version: 'v1.34.2' }, ['replace'], 1],
  ['spelling', { version: '1.34.1' }, { version: 'v1.34.1' }, [], 0],
  ['in-place', {}, { labels: { a: 'b' }, drainSeconds: 30 }, ['update'], 0],
  ['to-zero', { replicas: 2 }, { replicas: 0 }, ['scale-down'], 2],
  ['dropped', { replicas: 2 }, { replicas: null }, ['scale-down'], 1],
  ['autoscaler', { replicas: 2 }, { replicas: null, annotations: autoscaled(1, 5) }, [], 0],
  ['grows', {}, { replicas: 2 }, ['scale-up'], 0],
  ['removed', {}, undefined, ['remove'], 1],
  ['added', undefined, {}, ['add'], 0],
  ['host-edited', {}, { size: 'large' }, ['unapplied'], 0],
  ['host-renamed', {}, { size: 'large', host: 'large' }, ['replace'], 1],
  ['paused', {}, { disk: 'sdb', paused: true }, ['hold'], 0],
  ['paused-shrinks', { replicas: 2 }, { paused: true }, ['scale-down'], 1],
  ['paused-both', { replicas: 2 }, { disk: 'sdb', paused: true }, ['hold', 'scale-down'], 1],
  ['paused-grows', {}, { replicas: 2, disk: 'sdb', paused: true }, ['hold', 'scale-up'], 0],
  ['annotated', { replicas: 2 }, { annotations: { [PAUSED]: '' } }, ['hold'], 0],
  [
    'born-paused',
    { replicas: 2, annotations: { [PAUSED]: '' } },
    {},
    ['scale-up'],
    0,
    [['replace', 'scale-down'], null],
  ],
  ['on-delete', { strategy: ON_DELETE }, { disk: 'sdb', strategy: ON_DELETE }, ['hold'], 0],
  ['future', {}, { after: '2099-01-01T00:00:00Z' }, ['hold'], 0],
  ['no-date', { after: '2020-01-01T00:00:00Z' }, {}, [], 0],
  ['past', {}, { after: '2020-01-01T00:00:00Z' }, [], 0, [['replace'], null]],
  ['requested', {}, { after: NOW }, ['replace'], 1, [['replace'], null]],
];

const headlines = ({ pools }) =>
  Object.fromEntries(pools.map(({ name, effects, machinesLost }) => [name, [effects, machinesLost]]));

describeControllers('effects', { programs: ['helm3', 'helm4'] }, (rig) => {
  test('of each edit are what diff and plan said', async () => {
    const site = rig.site({ cluster: CLUSTER, controlPlane: 'cp' });
    const { plan, deploy, status } = releaseIn(site, 'helm3');
    const render = (column, now) =>
      EDITS.filter((row) => row[column]).map((row) => {
        const settings = { replicas: 1, ...row[column] };
        return workers(row[0], { ...settings, after: settings.after === NOW ? now : settings.after });
      });
    const before = [controlPlane('cp'), staticMachine('static'), machinePool('group', { replicas: 1 }), render(1)];
    await deploy(before);
    await sleep(1000);
    const after = [
      controlPlane('cp', { replicas: 1 }),
      staticMachine('static', { disk: 'sdb' }),
      machinePool('group', { replicas: 2 }),
      render(2, new Date().toISOString().replace(/\.\d+/, '')),
    ];

    const others = { cp: [['scale-down'], 2], static: [['unapplied'], 0], group: [['scale-up'], 0] };
    const expected = (pick) => ({ ...others, ...Object.fromEntries(EDITS.map((row) => [row[0], pick(row)])) });
    expect(headlines(diff(yamlOf(before), yamlOf(after)))).toEqual(expected((row) => row[5] ?? row.slice(3, 5)));
    const planned = plan(after, '--strict', '--ignore=helm-final-newline', '--fail-on=control-plane');
    expect(headlines(planned)).toEqual(expected((row) => row.slice(3, 5)));
    expect(planned).toMatchObject({ findings: [], status: 3 });

    const since = site.mark();
    // The server would refuse the edit of the Machine's TalosConfig.
    await deploy(after.with(1, staticMachine('static')));
    expect(since().lost).toEqual(lossesIn(planned));
    expect(since().created['paused-grows']).toBe(1);

    const report = status();
    const unsettled = report.pools.filter(({ verdict }) => verdict !== 'current');
    expect(Object.fromEntries(unsettled.map(({ name, held }) => [name, held]))).toEqual({
      paused: 'paused',
      'paused-both': 'paused',
      'paused-grows': 'paused',
      annotated: 'paused',
      'on-delete': 'on-delete',
    });
    expect(report.pools.map(({ name }) => name)).toEqual(expect.arrayContaining(['cp', 'group']));
  });

  test('of a roll with no spare host: a warning once the cluster shows it, and no loss on the way back', async () => {
    const site = rig.site({ cluster: CLUSTER, controlPlane: 'cp' });
    site.configure({ hosts: { cp: 1, full: 2 } });
    const { plan, deploy, status } = releaseIn(site, 'helm3');
    const render = (disk) => [controlPlane('cp', { replicas: 1, disk }), workers('full', { disk })];
    const deadlocked = ({ findings }) =>
      findings.filter(({ code }) => code === 'roll-deadlock').map(({ resource }) => resource.name);
    await deploy(render('sda'));
    expect(deadlocked(plan(render('sdb'), '--capacity=cp=1', '--capacity=full=2'))).toEqual(['cp', 'full']);

    const since = site.mark();
    await deploy(render('sdb'));
    expect(deadlocked(plan(render('sdc')))).toEqual(['cp', 'full']);
    expect(
      status('--stalled-after=0')
        .pools.map(({ name, stall }) => [name, stall?.cause])
        .sort(),
    ).toEqual([
      ['cp', 'deadlock'],
      ['full', 'deadlock'],
    ]);
    await deploy(render('sda'));
    // Sidero's provider leaves the machine that never joined.
    const stuck = site.machines().filter(({ ready }) => !ready);
    expect(stuck).toMatchObject([{ pool: 'cp' }]);
    const { details } = status('--stalled-after=0').pools.find(({ name }) => name === 'cp');
    expect(details.join(' ')).toMatch(new RegExp(`Not available: ${stuck[0].name} .*delete that Machine`));
    succeed(site.kubectl('delete', 'machine', stuck[0].name));
    await site.settle();
    expect(since().lost).toEqual({});
    expect(status('--wait=1m')).toMatchObject({ status: 0, pools: [{ verdict: 'current' }, { verdict: 'current' }] });
  });

  test.each([
    ['config', { disk: 'sdb' }],
    ['machine template', { host: 'large', size: 'large' }],
  ])("of a control plane's new %s under OnDelete, which its provider does not report", async (_, edit) => {
    const site = rig.site({ cluster: CLUSTER, controlPlane: 'cp' });
    const { plan, deploy, status } = releaseIn(site, 'helm3');
    const render = (settings) => controlPlane('cp', { replicas: 2, rolloutStrategy: ON_DELETE, ...settings });
    await deploy(render());
    expect(status().pools).toMatchObject([{ verdict: 'current', held: null }]);

    expect(headlines(plan(render(edit)))).toEqual({ cp: [['hold'], 0] });
    await deploy(render(edit));
    const waiting = (old) => [{ verdict: 'rolling', held: 'on-delete', machines: { old, new: 2 - old } }];
    expect(status()).toMatchObject({ status: 0, pools: waiting(2) });

    const [first, second] = site.list('machines').map(({ metadata }) => metadata.name);
    succeed(site.kubectl('delete', 'machine', second));
    await site.settle();
    expect(status().pools).toMatchObject(waiting(1));
    succeed(site.kubectl('delete', 'machine', first));
    await site.settle();
    expect(status().pools).toMatchObject([{ verdict: 'current', held: null }]);
  });

  test('of resuming a control plane that was created paused: it has no machine to lose', async () => {
    const site = rig.site({ cluster: CLUSTER, controlPlane: 'cp' });
    const { plan, deploy } = releaseIn(site, 'helm3');
    const [host, plane] = controlPlane('cp');
    await deploy([host, { ...plane, metadata: { name: 'cp', annotations: { [PAUSED]: '' } } }]);

    const resumed = controlPlane('cp', { replicas: 1 });
    expect(headlines(plan(resumed))).toEqual({ cp: [['scale-up'], 0] });
    const since = site.mark();
    await deploy(resumed);
    expect(since()).toEqual({ lost: {}, created: { cp: 1 } });
  });

  test('of settings made by hand, which an upgrade leaves alone', async () => {
    const site = rig.site({ cluster: CLUSTER });
    const { plan, deploy } = releaseIn(site, 'helm3');
    const render = (disk) => [
      workers('sized', { replicas: null }),
      workers('written', { replicas: 1 }),
      workers('stopped', { replicas: 1, disk }),
    ];
    await deploy(render('sda'));
    succeed(
      site.kubectl('patch', 'machinedeployment', 'sized', 'written', '--type=merge', '-p={"spec":{"replicas":2}}'),
    );
    succeed(site.kubectl('annotate', 'machinedeployment', 'stopped', `${PAUSED}=`));
    await site.settle();

    expect(headlines(plan(render('sdb')))).toEqual({ sized: [[], 0], written: [[], 0], stopped: [['hold'], 0] });
    const since = site.mark();
    await deploy(render('sdb'));
    expect(since()).toEqual({ lost: {}, created: {} });
  });

  test("of Helm 4.2.0 dropping a control plane's last newline", async () => {
    const site = rig.site({ cluster: CLUSTER, controlPlane: 'cp' });
    const [three, four] = ['helm3', 'helm4'].map((name) => releaseIn(site, name));
    const objects = [controlPlane('cp', { replicas: 1 }), workers('w', { replicas: 0 })];
    await three.deploy(objects);
    expect(lossesIn(three.plan(objects))).toEqual({});
    expect(lossesIn(four.plan(objects))).toEqual({ cp: 1 });

    const since = site.mark();
    expect(() => four.deploy(objects)).toThrow('error[helm-final-newline]');
    await site.settle();
    expect(since().lost).toEqual({});

    await four.deploy(objects, '--post-renderer-args=--ignore=helm-final-newline');
    expect(since().lost).toEqual({ cp: 1 });
    expect(lossesIn(four.plan(objects))).toEqual({});
  });

  test('of an upgrade that forgets the post-renderer: status says drifted', async () => {
    const site = rig.site({ cluster: CLUSTER });
    const { helm, chart, deploy, status } = releaseIn(site, 'helm3');
    // The server refuses the edit of this template, and Helm moves the pool all the same.
    const frozen = (disk) => {
      const [template] = workers('frozen', { disk });
      return { ...template, metadata: { name: 'frozen', annotations: { 'talos-hash/skip': 'true' } } };
    };
    const render = (disk) => [frozen(disk), workers('w', { replicas: 1, disk })];
    await deploy(render('sda'));
    expect(status()).toMatchObject({ status: 0, pools: [{ verdict: 'current' }] });

    expect(helm.plain('upgrade', 'r', chart(render('sdb'))).status).toBe(1);
    await site.settle();
    expect(status()).toMatchObject({ status: 1, pools: [{ verdict: 'drifted', templates: [{ name: 'w' }, {}] }] });
  });
});
