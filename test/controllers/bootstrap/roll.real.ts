// Which changes reach a machine, going by the bootstrap Secrets that Sidero's provider writes.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { IMMUTABLE } from '../../support/cluster.js';
import { describeControllers } from '../../support/controllers/index.js';
import { HELMS } from '../../support/helm.js';
import { CLUSTER, machinePool, workers } from '../../support/pools.js';
import { ROOT, succeed, talosHash } from '../../support/programs.js';
import { bootstrapDataIn, eventually } from '../../support/talos/bootstrap-data.js';
import { topology } from '../../support/topology.js';
import { releaseIn } from '../../support/upgrade.js';

const KINDS = '--kinds=TalosConfig';

/** The disk and the kubelet's version in the Secret of each Machine or MachinePool. */
async function configsIn(site, plural) {
  await site.settle();
  const names = await eventually('the Secrets', () => {
    const all = site.list(plural).map(({ spec }) => (spec.template?.spec ?? spec).bootstrap.dataSecretName);
    return all.every(Boolean) && all;
  });
  return names.map((name) => {
    const text = bootstrapDataIn(site, name);
    return [/disk: \/dev\/(\w+)/, /kubelet:(\S+)/].map((pattern) => pattern.exec(text)[1]).join(' ');
  });
}

describeControllers("with Sidero's bootstrap provider", { realBootstrap: true, programs: HELMS }, (rig) => {
  function running(helm, objects, ...flags) {
    const site = rig.site(objects.some(({ kind }) => kind === 'Cluster') ? {} : { cluster: CLUSTER });
    const release = releaseIn(site, helm);
    const deploy = (next, ...more) => {
      release.write(next);
      return release.upgrade(['--yes', ...flags, ...more]);
    };
    expect(deploy(objects)).toMatchObject({ status: 0 });
    return { ...release, site, deploy };
  }

  test('plain Helm cannot edit a template, and a new name brings the edit to new machines', async () => {
    const site = rig.site({ cluster: CLUSTER });
    const { write, plain, upgrade } = releaseIn(site, 'helm3');
    write(workers('blue'));
    succeed(plain());
    expect(await configsIn(site, 'machines')).toEqual(['sda v1.34.1', 'sda v1.34.1']);

    const since = site.mark();
    write(workers('blue', { disk: 'sdb' }));
    expect(plain().stderr).toMatch(new RegExp(`admission webhook .* denied the request: ${IMMUTABLE}`));
    expect(upgrade(['--yes'])).toMatchObject({ status: 0, machinesLost: 2 });
    expect(await configsIn(site, 'machines')).toEqual(['sdb v1.34.1', 'sdb v1.34.1']);
    expect(since()).toEqual({ lost: { blue: 2 }, created: { blue: 2 } });
  });

  test.each(HELMS)('a MachinePool keeps its first config as long as its Secret exists, under %s', async (helm) => {
    const { site, deploy, env, live } = running(helm, machinePool('a'), KINDS);
    expect(await configsIn(site, 'machinepools')).toEqual(['sda v1.34.1']);
    // The config that reserves the chart's name belongs to no pool, so the provider leaves it alone.
    const inUse = () => site.list('talosconfigs').filter(({ metadata }) => metadata.name !== 'a');
    const first = inUse()[0].metadata.name;

    expect(deploy(machinePool('a', { disk: 'sdb' }))).toMatchObject({
      status: 0,
      pools: [{ effects: ['unapplied'], machinesLost: 0 }],
      findings: [{ code: 'machine-pool-config' }],
    });
    expect(deploy(machinePool('a', { disk: 'sdb', version: 'v1.34.2' })).pools[0].effects).toContain('unapplied');
    await eventually('the provider', () => inUse().every(({ status }) => status?.ready));
    expect(await configsIn(site, 'machinepools')).toEqual(['sda v1.34.1']);

    // The test server collects no garbage, so only the reference shows that the Secret would go with its owner.
    expect(live('secrets')['a-bootstrap-data'].metadata.ownerReferences).toMatchObject([{ name: first }]);
    succeed(talosHash(['prune', '--yes', '--min-age=0', '--keep-last=0'], '', { env }));
    expect(Object.keys(live('talosconfigs'))).toContain(first);
    succeed(site.kubectl('delete', 'secret/a-bootstrap-data', `talosconfig/${first}`));
    // The provider looks at a TalosConfig again when it is annotated.
    succeed(site.kubectl('annotate', 'talosconfigs', '--all', 'looked-at=again'));
    await site.settle();
    expect(Object.keys(live('secrets'))).not.toContain('a-bootstrap-data');
    deploy(machinePool('a', { disk: 'sdc', version: 'v1.34.2' }));
    await eventually('a new Secret', () => live('secrets')['a-bootstrap-data']);
    expect(await configsIn(site, 'machinepools')).toEqual(['sdc v1.34.2']);

    expect(deploy(machinePool('b', { disk: 'sdd' }))).toMatchObject({ status: 0, machinesLost: 2 });
    expect(await configsIn(site, 'machinepools')).toEqual(['sdd v1.34.1']);
  });

  test("an edit of a MachinePool's TalosConfig is refused, with the advice that works", () => {
    const result = running('helm4', machinePool('a')).deploy(machinePool('a', { disk: 'sdb' }));
    const fix = expect.stringContaining('its MachinePool or Machine too');
    expect(result).toMatchObject({ status: 1, outcome: 'refused', findings: [{ code: 'server-refusal', fix }] });
    expect(JSON.stringify(result)).not.toContain('--kinds');
  });

  // It comes last, since it changes the webhook.
  test("a ClusterClass's new config rolls only once the webhook is changed as the manual says", async () => {
    const { site, deploy } = running('helm3', topology({ disk: 'sda', replicas: 1 }));
    const since = site.mark();
    const refused = deploy(topology({ disk: 'sdb', replicas: 1 }), '--stalled-after=10s');
    expect(refused).toMatchObject({ status: 1, outcome: 'stalled' });
    expect(refused.pools.find(({ kind, renames }) => kind === 'ClusterClass' && renames.length > 0).effects).toEqual([
      'replace',
      'unapplied',
    ]);
    expect(refused.statuses.at(-1)).toMatchObject({ kind: 'Cluster', details: [expect.stringContaining(IMMUTABLE)] });
    expect(deploy(topology({ disk: 'sdb', replicas: 2 }), '--stalled-after=10s').outcome).toBe('stalled');
    expect(await configsIn(site, 'machines')).toEqual(['sda v1.34.1']);

    expect(deploy(topology({ disk: 'sda', replicas: 2 }))).toMatchObject({ status: 0, outcome: 'done' });
    expect(await configsIn(site, 'machines')).toEqual(['sda v1.34.1', 'sda v1.34.1']);
    expect(since().lost).toEqual({});

    const manual = readFileSync(join(ROOT, 'docs/machine-config.md'), 'utf8');
    const webhook = {
      name: 'vtalosconfigtemplate.cluster.x-k8s.io',
      ...parse(/^matchConditions:[^`]+/m.exec(manual)[0]),
    };
    const configuration = 'validatingwebhookconfiguration/bootstrap-validating-webhook-configuration';
    succeed(site.kubectl('patch', configuration, `--patch=${JSON.stringify({ webhooks: [webhook] })}`));
    expect(deploy(topology({ disk: 'sdb', replicas: 2 }))).toMatchObject({ status: 0, outcome: 'done' });
    expect(await configsIn(site, 'machines')).toEqual(['sdb v1.34.1', 'sdb v1.34.1']);

    succeed(site.apply([workers('fixed')[0]]));
    expect(site.apply([workers('fixed', { disk: 'sdb' })[0]]).stderr).toContain(IMMUTABLE);
  });
});
