// The entries of `talos-hash flux` under helm-controller.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeCluster } from '../../support/cluster.js';
import { sharedPatch } from '../../support/configs.js';
import { FLUX_PROGRAMS, fromGit, useFlux } from '../../support/controllers/flux/index.js';
import { flux, helmRelease, reconcile, sorted, sortedObjects, verbatim } from '../../support/flux.js';
import { copyOf, edit } from '../../support/gitops.js';
import { chartOf, helmWithPlugin } from '../../support/helm.js';
import { apply, binding, configMap, grant, job } from '../../support/jobs.js';
import { ROOT, succeed } from '../../support/programs.js';
import { configRefs, HASH, liveDeployment, objectsOf, role, stream, template } from '../../support/streams.js';

const POOLS = join(ROOT, 'examples/pools');
const STALE = { ready: false, message: expect.stringMatching(/STALE.*run talos-hash flux/) };
// No Job ever runs here.
const NO_WAIT = { install: { disableWait: true }, upgrade: { disableWait: true } };
const ON_EACH_COMMIT = { chart: fromGit('.', { reconcileStrategy: 'Revision' }), ...NO_WAIT };
const HOOK = 'annotations: {helm.sh/hook: pre-install}';

const chartFor = (...documents) => chartOf({ 'all.yaml': verbatim(stream(...documents)) });
const hookedChart = () => chartFor(template({ metadata: HOOK }), liveDeployment());
const refsIn = (site) => configRefs(site.list('machinedeployments'));
const templatesIn = (site) => site.list('talosconfigtemplates').map(({ metadata }) => metadata.name);
const inSite = (site, text) => text.replace(/^ {2}namespace: .*/gm, `  namespace: ${site.name}`);

function written(site, spec, chart, ...args) {
  const text = inSite(site, helmRelease({ chart: fromGit(), ...spec }));
  return succeed(flux(text, ['--chart', chart, '--ignore=opaque-in-patch', ...args]));
}

function siteWith(chart, site) {
  site.commit(chart);
  return site;
}

describeCluster('an entry under helm-controller', { programs: FLUX_PROGRAMS }, (cluster) => {
  const withFlux = useFlux(cluster);
  const serving = (chart) => siteWith(chart, withFlux(cluster.namespace()));

  describe("yields the post-renderer's objects, as the stand-in does", () => {
    const patchOf = (value) => `configPatches:\n  - {op: add, path: /machine/nodeAnnotations, value: ${value}}\n`;
    const odd = () =>
      chartFor(
        template({ name: 'scalars', spec: patchOf('{a: yes, b: 2024-01-01, c: 0644, d: "<b> & ${C}"}') }),
        template({ name: 'folded', spec: 'strategicPatches:\n  - >\n    machine:\n      type: worker\n' }),
        template({ spec: 'strategicPatches:\n  - |\n    debug: true\n' }),
        liveDeployment(),
      );
    test.each([
      ['examples/pools', () => POOLS],
      ['examples/job-pools', () => join(ROOT, 'examples/job-pools')],
      ['scalars that kustomize or Helm read in their own way', odd],
    ])('for %s', async (_, make) => {
      const chart = make();
      const site = serving(chart);
      const release = written(site, NO_WAIT, chart);
      expect((await site.deploy(release)).message).toContain('install succeeded');
      const standIn = reconcile(release, chart, ['-n', site.name]);
      expect(sorted(site.history()[0].objects)).toEqual(sorted(objectsOf(succeed(standIn))));
      const args = ['template', 'demo', chart, '-n', site.name, `--post-renderer-args=-n${site.name}`];
      expect(sortedObjects(standIn)).toEqual(sortedObjects(helmWithPlugin('helm4').hashed(...args)));
    });
  });

  test('of the example installs as it stands', async () => {
    const site = withFlux(cluster.namespace());
    site.commit({ 'examples/pools': POOLS }, 'charts');
    const outcome = await site.deploy(readFileSync(join(ROOT, 'examples/flux/helmrelease.yaml'), 'utf8'));
    expect([outcome.ready, refsIn(site)]).toEqual([true, ['demo-general-5be45c', 'demo-storage-c09f6e']]);
  });

  describe('that is new, and stale since Flux has another chart of the same version,', () => {
    async function deployedStale(...args) {
      const [site, edited] = [serving(POOLS), copyOf(POOLS)];
      await site.deploy(written(site, {}, POOLS, ...args));
      const before = refsIn(site);
      edit(join(edited, 'values.yaml'), '/dev/sda', '/dev/sdb');
      const outcomes = [await site.deploy(written(site, {}, edited, ...args)), await site.reconcile()];
      expect(refsIn(site)).toEqual(before);
      return { site, edited, outcomes };
    }

    test('ends as Ready=True with nothing applied if the values hold no digest, as 0.2.0 wrote them', async () => {
      const { outcomes } = await deployedStale('--no-digest');
      expect(outcomes[1]).toMatchObject({ ready: true, reason: 'UpgradeSucceeded', revision: 1 });
    });

    test('stays failed with the digest, and is applied once the chart arrives', async () => {
      const { site, edited, outcomes } = await deployedStale();
      expect([...outcomes, await site.reconcile()]).toMatchObject(Array(3).fill({ ...STALE, revision: 1 }));
      edit(join(edited, 'Chart.yaml'), '0.1.0', '0.1.1');
      site.commit(edited);
      expect(await site.reconcile()).toMatchObject({ ready: true, revision: 2 });
      expect(refsIn(site)[0]).not.toBe('demo-general-5be45c');
    });
  });

  test.each([
    ['remediation', { remediation: { retries: 1, strategy: 'uninstall', remediateLastFailure: true } }],
    ['retries', { strategy: { name: 'RetryOnFailure' } }],
  ])('that is first added stale stays failed, and starts no %s that touches a pool', async (_, upgrade) => {
    const [site, spec] = [serving(POOLS), { upgrade, values: { requirePostRenderer: false } }];
    await site.deploy(helmRelease({ chart: fromGit(), ...spec }));
    const pools = site.list('machinedeployments');
    await site.deploy(written(site, spec, POOLS, '--', '--set=talosVersion=v1.10'));
    expect([await site.reconcile(), await site.reconcile()]).toMatchObject(Array(2).fill({ ...STALE, revision: 1 }));
    expect(site.list('machinedeployments')).toEqual(pools);
  });

  test('with no digest gets one, and nothing changes in the cluster', async () => {
    const site = serving(POOLS);
    const old = written(site, {}, POOLS, '--no-digest');
    await site.deploy(old);
    expect(await site.deploy(succeed(flux(old, ['--chart', POOLS])))).toMatchObject({ ready: true, revision: 2 });
    const [before, after] = site.history();
    expect(after.objects).toEqual(before.objects);
  });

  test('that an edit of an earlier post-renderer makes stale ends as Ready=True, and only --check notices', async () => {
    const site = serving(POOLS);
    const patch = '- {op: replace, path: /spec/template/spec/talosVersion, value: v1.10}';
    const postRenderers = [{ kustomize: { patches: [{ target: { kind: 'TalosConfigTemplate' }, patch }] } }];
    const release = written(site, { postRenderers }, POOLS);
    expect(await site.deploy(release)).toMatchObject({ ready: true, revision: 1 });
    const edited = release.replace('value: v1.10', 'value: v1.9');
    await site.deploy(edited);
    expect(await site.reconcile()).toMatchObject({ ready: true, revision: 1 });
    expect(flux(edited, ['--chart', POOLS, '--check']).stderr).toContain('error[stale-patches]');
  });

  describe('once the chart has changed', () => {
    const pod = { restartPolicy: 'Never' };
    const other = (name) => job('migrate', { name, pod });
    const last = other('migrate-17');
    const original = stream(
      sharedPatch('p', { strategicPatches: ['debug: true\n'] }),
      template({ metadata: 'labels: {chart: one}' }),
      `${liveDeployment()}      version: v1.34.1\n  replicas: 3\n`,
      role([grant(['get'], ['w']), grant(['create', 'get', 'patch']), { ...grant(['get']), resources: ['pods'] }]),
      binding().replace('"name":"sa"', '"name":"sa","namespace":"{{ .Release.Namespace }}"'),
      configMap({ V: 'v1.9', unused: 'one' }),
      job(apply(template({ name: 'x', version: '$V' })), {
        pod,
        container: { envFrom: [{ configMapRef: { name: 'cm' } }] },
      }),
      last,
    );
    let site, release, revision;
    beforeAll(async () => {
      const chart = chartOf({ 'all.yaml': original });
      site = serving(chart);
      release = written(site, ON_EACH_COMMIT, chart);
      expect((await site.deploy(release)).message).toContain('install succeeded');
    });
    function after(from, to) {
      expect(original).toContain(from);
      ({ revision } = site.history().at(-1));
      site.commit(chartOf({ 'all.yaml': original.replace(from, () => to) }));
      return site.reconcile();
    }

    test.each([
      ['a spec', 'generateType: worker\n', 'generateType: join\n'],
      ['a template that is now skipped', 'labels: {chart: one}', 'annotations: {talos-hash/skip: "true"}'],
      ['a TalosConfigPatch', 'debug: true', 'debug: false'],
      ["a renamed Job's pod template", '"image":"kubectl"', '"image":"other"'],
      ['what feeds a heredoc', '"v1.9"', '"v1.10"'],
      ['a reference', '          name: w\n', '          name: x\n'],
      ['a rule that moved', 'rules:\n', 'rules:\n  - {apiGroups: [""], resources: [pods], verbs: [get]}\n'],
      ['a role that is renamed', 'kind: Role\nmetadata:\n  name: ', 'kind: Role\nmetadata:\n  name: new-'],
      ['a new template', last, stream(last, template({ name: 'new' }))],
      ['a new consumer', last, stream(last, liveDeployment({ name: 'new', ref: 'w' }))],
      ['a new Job', last, stream(last, other('new'))],
    ])('fails for %s, before anything is applied', async (_, from, to) => {
      expect(await after(from, to)).toMatchObject({ ...STALE, revision });
    });

    test.each([
      ['replicas', 'replicas: 3', 'replicas: 4'],
      ['labels and annotations', 'labels: {chart: one}', 'labels: {chart: two}\n  annotations: {a: b}'],
      ['the Kubernetes version', 'v1.34.1', 'v1.34.2'],
      ['a ConfigMap entry that feeds nothing', '"unused":"one"', '"unused":"two"'],
      ['another rule', '"pods"', '"services"'],
      ['any other object', last, stream(last, configMap({}, 'new'))],
      ["another Job's suffix", 'migrate-17', 'migrate-18'],
    ])('passes for %s', async (_, from, to) => {
      const refs = refsIn(site);
      expect(await after(from, to)).toMatchObject({ ready: true, revision: revision + 1 });
      expect(refsIn(site)).toEqual(refs);
    });
  });

  describe('is rightly refused', () => {
    const noting = (expression) => {
      const spec = `strategicPatches: ["machine: {nodeAnnotations: {a: v{{ ${expression} }} }}"]\n`;
      return chartOf({ 'all.yaml': stream(template({ spec }), liveDeployment()) });
    };
    const refusal = (spec, chart, ...args) => flux(helmRelease(spec), ['--chart', chart, ...args]).stderr;

    test('for a guard that depends on the revision', async () => {
      const chart = noting('.Release.Revision');
      const site = serving(chart);
      expect(refusal({}, chart)).toContain('error[flux-unstable-guard]');
      expect((await site.deploy(written(site, {}, chart, '--ignore=flux-unstable-guard'))).ready).toBe(true);
      expect(
        await site.deploy(written(site, { values: { a: 1 } }, chart, '--ignore=flux-unstable-guard')),
      ).toMatchObject(STALE);
    });

    test("for one that depends on an OCI chart's version", async () => {
      const [site, chart] = [withFlux(cluster.namespace()), noting('.Chart.Version')];
      const spec = { chart: undefined, chartRef: { kind: 'OCIRepository', name: 'pools' } };
      site.push(chart, 'pools');
      expect(refusal(spec, chart)).toContain('error[flux-unstable-guard]');
      expect(await site.deploy(written(site, spec, chart, '--ignore=flux-unstable-guard'))).toMatchObject(STALE);
    });

    test('for a hook that shares its name, but for the strategy nohooks', async () => {
      const hook = role([]).replace('name: r', `name: r\n  ${HOOK}`);
      const chart = chartFor(template(), liveDeployment(), role([grant(['get'], ['w'])]), hook);
      const site = serving(chart);
      expect(refusal({}, chart)).toContain('error[flux-namesake]');
      expect((await site.deploy(helmRelease({ chart: fromGit() }))).message).toContain('already registered id');
      expect((await site.deploy(written(site, { postRenderStrategy: 'nohooks' }, chart))).message).toContain(
        'succeeded',
      );
    });
  });

  test.each([undefined, 'combined', 'separate'])('renames a hook under the strategy %s', async (postRenderStrategy) => {
    const chart = hookedChart();
    const site = serving(chart);
    expect((await site.deploy(written(site, { postRenderStrategy }, chart))).message).toContain('install succeeded');
    expect([refsIn(site), templatesIn(site)]).toEqual([[`w-${HASH}`], [`w-${HASH}`]]);
  });

  test('cannot drop a Required document that has no name', async () => {
    const chart = chartFor(template(), liveDeployment(), 'apiVersion: talos-hash/v1\nkind: Required\n');
    const site = serving(chart);
    expect((await site.deploy(written(site, {}, chart))).message).toContain('missing metadata');
  });
});

describeCluster('an entry under UseHelm3Defaults', { programs: FLUX_PROGRAMS }, (cluster) => {
  const withFlux = useFlux(cluster, { featureGates: ['UseHelm3Defaults'] });

  test('that renames a hook fails until a postRenderStrategy hands the hook to it', async () => {
    const chart = hookedChart();
    const site = siteWith(chart, withFlux(cluster.namespace()));
    const message = expect.stringContaining('needs postRenderStrategy combined');
    expect(await site.deploy(written(site, {}, chart))).toMatchObject({ ready: false, message, revision: undefined });
    expect((await site.deploy(written(site, { postRenderStrategy: 'combined' }, chart))).ready).toBe(true);
    expect([refsIn(site), templatesIn(site)]).toEqual([[`w-${HASH}`], [`w-${HASH}`]]);
  });
});
