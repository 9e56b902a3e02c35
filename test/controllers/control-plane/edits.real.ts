// What diff and plan say of an edit to a TalosControlPlane, against the Machines that Sidero's provider then creates and
// deletes. Each row is a Cluster of its own; they run side by side.
import { setTimeout as sleep } from 'node:timers/promises';
import { diff } from '../../../src/index.js';
import { conditionsOf, describeControllers } from '../../support/controllers/index.js';
import { releaseIn, yamlOf } from '../../support/controllers/release.js';
import { controlPlane, PAUSED, reference } from '../../support/pools.js';
import { succeed } from '../../support/programs.js';

const PATCH = 'machine:\n  install:\n    disk: /dev/sda\n';
const surge = (maxSurge) => ({ rolloutStrategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge } } });
const label = (value) => ({ config: { configPatches: [{ op: 'add', path: '/machine/nodeLabels', value }] } });
const REPLACED = [['replace'], 1, 1];
const KEPT = [[], 0, 0];

/** [control plane, before, after, [effects, machines lost, machines created]] */
const EDITS = [
  ['same', {}, {}, KEPT],
  ['skipped-minor', {}, { version: 'v1.36.0' }, REPLACED],
  ['spelling', { version: '1.34.1' }, { version: 'v1.34.1' }, KEPT],
  ['comment', {}, { config: { strategicPatches: [`# note\n${PATCH}`] } }, REPLACED],
  ['newline', {}, { config: { strategicPatches: [PATCH.trimEnd()] } }, REPLACED],
  ['hostname', {}, { config: { hostname: { source: 'MachineName' } } }, REPLACED],
  ['key-order', label({ a: 'a', b: 'b' }), label({ b: 'b', a: 'a' }), KEPT],
  ['empty-added', {}, { config: { data: '', hostname: { source: '' } } }, KEPT],
  ['empty-dropped', { config: { data: '', hostname: {} } }, {}, KEPT],
  ['null', {}, { config: { configPatches: null } }, KEPT],
  ['init', {}, { init: { generateType: 'init' } }, KEPT],
  ['host-renamed', {}, { host: 'large', size: 'large' }, REPLACED],
  ['host-edited', {}, { size: 'large' }, [['unapplied'], 0, 0]],
  ['reference', {}, { reference: { resourceVersion: '1' } }, KEPT],
  ['strategy', {}, surge(2), KEPT],
  ['no-surge', { replicas: 2 }, { replicas: 2, disk: 'sdb', ...surge(0) }, [['replace'], 2, 2]],
  ['on-delete', {}, { disk: 'sdb', rolloutStrategy: { type: 'OnDelete' } }, [['hold'], 0, 0]],
  ['paused', {}, { disk: 'sdb', annotations: { [PAUSED]: '' } }, [['hold'], 0, 0]],
  ['grows', {}, { replicas: 2 }, [['scale-up'], 0, 1]],
  ['size-dropped', { replicas: 2 }, { replicas: null }, [['scale-down'], 1, 0]],
  ['to-zero', { replicas: 2 }, { replicas: 0 }, [['scale-down'], 1, 0]],
  ['removed', {}, undefined, [['remove'], 1, 0]],
];

function clusterOf(name) {
  const controlPlaneRef = { apiVersion: 'controlplane.cluster.x-k8s.io/v1alpha3', kind: 'TalosControlPlane', name };
  const spec = { controlPlaneRef, controlPlaneEndpoint: { host: '127.0.0.1', port: 6443 } };
  return { apiVersion: 'cluster.x-k8s.io/v1beta1', kind: 'Cluster', metadata: { name }, spec };
}

function objectsOf(name, { config, init, annotations, reference: more, ...settings }) {
  const [host, plane] = controlPlane(name, { replicas: 1, ...settings });
  const controlplane = { ...plane.spec.controlPlaneConfig.controlplane, ...config };
  const infrastructureTemplate = { ...reference(host.kind, host.metadata.name), ...more };
  // The config comes first, so that no block ends the document.
  const spec = Object.assign({ controlPlaneConfig: {} }, plane.spec, {
    infrastructureTemplate,
    controlPlaneConfig: { init, controlplane },
  });
  return [host, { ...plane, metadata: { name, annotations }, spec }];
}

const render = (column) => EDITS.map((row) => [clusterOf(row[0]), row[column] ? objectsOf(row[0], row[column]) : []]);
const byName = (pick) => Object.fromEntries(EDITS.map(([name, , , outcome]) => [name, pick(outcome, name)]));
const headlines = ({ pools }) =>
  Object.fromEntries(pools.map(({ name, effects, machinesLost }) => [name, [effects, machinesLost]]));

describeControllers("Sidero's control plane provider", { realControlPlane: true, programs: ['helm3'] }, (rig) => {
  test('creates and deletes the machines that diff and plan said', async () => {
    const site = rig.site();
    const { plan, deploy, status } = releaseIn(site, 'helm3');
    await deploy(render(1));
    const [compared, planned] = [diff(yamlOf(render(1)), yamlOf(render(2))), plan(render(2))];
    const since = site.mark();
    await deploy(render(2));

    const { lost, created } = since();
    expect(byName((_, name) => [lost[name] ?? 0, created[name] ?? 0])).toEqual(byName((outcome) => outcome.slice(1)));
    expect(headlines(planned)).toEqual(byName((outcome) => outcome.slice(0, 2)));
    expect(headlines(compared)).toEqual(headlines(planned));
    const unsettled = status().pools.filter(({ verdict }) => verdict !== 'current');
    expect(unsettled.map(({ name }) => name).sort()).toEqual(['on-delete', 'paused', 'to-zero']);
  });

  test('never ends the rolls that plan calls endless', async () => {
    const site = rig.site();
    const { helm, chart, plan, deploy } = releaseIn(site, 'helm3');
    const edits = {
      'empty-list': { config: { configPatches: [] } },
      'no-surge': { disk: 'sdb', ...surge(0) },
      percent: { disk: 'sdb', ...surge('100%') },
    };
    const names = Object.keys(edits);
    await deploy(names.map((name) => [clusterOf(name), objectsOf(name, {})]));
    const edited = names.map((name) => [clusterOf(name), objectsOf(name, edits[name])]);
    expect(plan(edited).findings.map(({ code, resource }) => [code, resource.name])).toEqual(
      names.map((name) => ['endless-roll', name]),
    );

    const since = site.mark();
    succeed(helm.hashed('upgrade', 'r', chart(edited)));
    const deadline = Date.now() + 300_000;
    while (since().created['empty-list'] !== 3 && Date.now() < deadline) await sleep(500);
    expect(since()).toEqual({ lost: { 'empty-list': 1 }, created: { 'empty-list': 3 } });
    const stuck = site.list('taloscontrolplanes').slice(1);
    expect(stuck.map((each) => conditionsOf(each).Ready.message)).toEqual(
      Array(2).fill('Cannot scale down control plane nodes to 0'),
    );
  });
});
