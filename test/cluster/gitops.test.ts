import { join } from 'node:path';
import { describeCluster } from '../support/cluster.js';
import { flux, fluxCrds } from '../support/flux.js';
import { copyOf, edit, embeddedCheckout, json, poolsRelease, toolsEnv } from '../support/gitops.js';
import { PROGRAMS, ROOT, run, succeed, talosHash } from '../support/programs.js';
import { objectsOf } from '../support/streams.js';

const programs = ['flux', 'helm3', 'helm4'];

describeCluster('plan of HelmReleases', { layout: 'v1beta1', programs }, (cluster) => {
  let chart, site;
  const labels = {
    'kustomize.toolkit.fluxcd.io/name': 'clusters',
    'kustomize.toolkit.fluxcd.io/namespace': 'flux-system',
  };
  const release = (name, spec, general) => {
    const [object] = objectsOf(poolsRelease(name, spec, general));
    return { ...object, metadata: { name, namespace: site.name, labels } };
  };

  beforeAll(() => {
    cluster.installCrds(fluxCrds());
    chart = join(embeddedCheckout(), 'charts/pools');
    site = cluster.namespace();
    // As the controller would have left them. "adopted" still runs the chart with no renaming.
    for (const name of ['adopted', 'other']) {
      const source = name === 'adopted' ? [join(ROOT, 'examples/pools'), '--set=requirePostRenderer=false'] : [chart];
      const args = ['install', name, ...source, '--set=pools.storage=null', '-n', site.name];
      succeed(run(PROGRAMS.helm3, args, { env: { ...toolsEnv(), ...site.env } }));
      succeed(site.apply([release(name)]));
    }
  });

  function plan(releases, helm = 'helm3', from = chart) {
    const env = { ...toolsEnv(helm), ...site.env, KUBECTL_BIN: PROGRAMS.kubectl };
    const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: releases });
    const { stdout, stderr } = talosHash(['plan', '--chart', from, '--format=json', '-n', 'default'], input, { env });
    expect(stderr).not.toContain('talos-hash:');
    const { pools, findings } = JSON.parse(stdout);
    return {
      effects: pools.map(({ name, effects }) => `${name} ${effects.join()}`.trim()),
      findings: findings.map(({ code, message }) => `${code}: ${message}`),
    };
  }

  test.each(['helm3', 'helm4'])("lets the chart's lookup adopt, and finds a roll and an addition, under %s", (helm) => {
    const releases = [release('adopted'), release('other', {}, { installDisk: '/dev/sdb' }), release('new')];
    expect(plan(releases, helm)).toEqual({
      effects: ['adopted-general', 'other-general replace', 'new-general add'],
      findings: [],
    });
  });

  test('runs our entry on a chart that calls lookup and requires talos-hash', () => {
    const plain = copyOf(join(ROOT, 'examples/pools'));
    edit(join(plain, 'templates/role.yaml'), 'rules:', '# {{ lookup "v1" "Namespace" "" "default" | len }}\nrules:');
    const written = succeed(flux(json(release('other', {}, { installDisk: '/dev/sdb' })), ['--chart', plain]));
    const result = plan(objectsOf(written), 'helm4', plain);
    expect(result).toEqual({ effects: ['other-general replace', 'adopted-general remove'], findings: [] });
  });

  test('finds the pools of a HelmRelease that is gone, and of one that renders none', () => {
    const emptied = release('adopted', { values: { pools: { general: null, storage: null } } });
    expect(plan([emptied]).effects).toEqual(['adopted-general remove', 'other-general remove']);
  });

  test('knows that Flux uninstalls a release that gets another name', () => {
    expect(plan([release('adopted'), release('other', { releaseName: 'renamed' })])).toEqual({
      effects: ['adopted-general', 'other-general remove', 'renamed-general add'],
      findings: [expect.stringContaining('flux-reinstall')],
    });
  });
});
