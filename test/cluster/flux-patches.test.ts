import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeCluster } from '../support/cluster.js';
import { controlPlane, sharedPatch, sidero } from '../support/configs.js';
import { flux, fluxCrds, helmRelease, reconcile, sortedObjects, verbatim } from '../support/flux.js';
import { chartOf, helmWithPlugin } from '../support/helm.js';
import { apply, configMap, grant, job, JOB_POOL, mounting, RIGHTS } from '../support/jobs.js';
import { describeWith, isolatedEnv, PROGRAMS, publicStreams, ROOT, run, succeed } from '../support/programs.js';
import { ALL_KINDS, deployment, HASH, ofKind, role, stream, template } from '../support/streams.js';

const chartFor = (text) => chartOf({ 'all.yaml': verbatim(text) });
const generate = (chart, flags = [], targetNamespace = 'default') =>
  succeed(
    flux(helmRelease({ releaseName: 'demo', targetNamespace }), [
      '--chart',
      chart,
      '--ignore=secret-in-patch',
      ...flags,
    ]),
  );
const patchOf = (value) => `configPatches:\n  - op: add\n    path: /machine/nodeAnnotations\n    value: ${value}\n`;

describeWith(['helm3', 'helm4', 'kustomize'], 'the patches, under real Helm and kustomize,', () => {
  let helm;
  beforeAll(() => {
    helm = helmWithPlugin('helm4');
  });

  const expectSameObjects = (chart, flags = [], namespace = 'default') => {
    const passed = [`--namespace=${namespace}`, ...flags].map((flag) => `--post-renderer-args=${flag}`);
    const hashed = helm.hashed('template', 'demo', chart, '-n', namespace, ...passed);
    expect(sortedObjects(reconcile(generate(chart, flags, namespace), chart, ['-n', namespace]))).toEqual(
      sortedObjects(hashed),
    );
  };

  describe("yield the post-renderer's objects", () => {
    test.each(['pools', 'job-pools'])('for examples/%s', (name) => expectSameObjects(join(ROOT, 'examples', name)));

    test.each([['the reference pool', JOB_POOL], ...publicStreams()])('for %s', (_, text) => {
      const namespace = /kind: \w+Template\n(?:.*\n){1,2} +namespace: "?([\w-]+)/.exec(text)?.[1];
      expectSameObjects(chartFor(text), [], namespace);
      expectSameObjects(chartFor(text), [`--kinds=${ALL_KINDS}`, '--external=edge-blue'], namespace);
    });

    test.each([
      [
        'scalars that kustomize reads otherwise',
        template({
          spec: patchOf(
            '{a: yes, b: 2024-01-01, c: 2024-1-2T03:04:05.60+01:00, d: 0644, e: "on", f: null, g: 2024-02-31}',
          ),
        }),
      ],
      ['HTML characters and dollars', template({ spec: patchOf('{a: "<b> & ${C} $$ \\\\"}') })],
      ['a folded block', template({ spec: 'strategicPatches:\n  - >\n    machine:\n      type: worker\n' })],
      ['an empty value', template({ spec: 'hostname:\n' })],
      ['labels and annotations of its own', template({ metadata: 'labels: {a: b}\n  annotations: {c: d}' })],
      ['a shared rule', stream(template(), role([{ ...grant(['get'], ['w']), resources: ['*'] }]))],
      [
        'names that are regular expressions',
        stream(template(), template({ name: 'a.b' }), template({ name: 'a-b', version: 'v1.10' })),
      ],
      ['a namesake in another namespace', stream(template(), template({ namespace: 'b', version: 'v1.10' }))],
      ['a script in a ConfigMap', stream(configMap({ 'run.sh': apply() }), job('', mounting()), RIGHTS)],
    ])('for %s', (_, text) => expectSameObjects(chartFor(stream(text, deployment()))));

    test.each([
      ['helm4', '4.2.1', 'helm4'],
      ['helm3', '4.2.1', 'helm4'],
      ['helm4', '3.19.0', 'helm3'],
    ])('from the output of %s, for a controller with Helm %s', (local, version, controller) => {
      const last = (name) => template({ name, spec: 'strategicPatches:\n  - |\n    debug: true\n' });
      const chart = chartOf({ 'a.yaml': last('a'), 'b.yaml': stream(last('w'), deployment()) });
      const rendered = succeed(run(PROGRAMS[local], ['template', 'demo', chart], { env: isolatedEnv() }));
      const release = succeed(
        flux(helmRelease(), ['--rendered=out.yaml', `--helm-version=${version}`], { files: { 'out.yaml': rendered } }),
      );
      expect(sortedObjects(reconcile(release, chart, [], controller))).toEqual(
        sortedObjects(helm.hashed('template', 'demo', chart)),
      );
    });
  });

  describe('for a block that ends a document, whose last newline Helm 4.2.0 drops and Helm 3 keeps,', () => {
    const block = (name, text) =>
      template({ name, spec: `strategicPatches:\n  - |\n${text.replace(/^(?=.)/gm, '    ')}` });
    const original = stream(
      block('w', 'machine:\n  install: {disk: /dev/sda, image: "a.b/c:${D}"} # (é, *)\n'),
      block('plain', 'debug: true\n'),
      template({ name: 'note', spec: patchOf('{a: yes, b: 2024-01-01, c: 10000000}') + 'note: |\n  kept as it is\n' }),
      JOB_POOL,
      deployment(),
    );
    let release;
    beforeAll(() => {
      release = generate(chartFor(original));
    });

    test("give the post-renderer's objects under both, from one entry", () => {
      const chart = chartFor(original);
      const [dropping, keeping] = ['helm4', 'helm3'].map((each) => sortedObjects(reconcile(release, chart, [], each)));
      expect(keeping).toEqual(dropping);
      expect(dropping).toEqual(sortedObjects(helm.hashed('template', 'demo', chart, '--post-renderer-args=-ndefault')));
    });

    test.each([
      ['before its first slash', 'install: {', 'instal: {'],
      ['after it', '/dev/sda,', '/dev/sdb,'],
      ['in a character that a pattern would pass over', 'a.b/c', 'axb/c'],
      ['by a further line', 'debug: true\n', 'debug: true\n          persist: true\n'],
      ['by a prefix that ends in a slash', 'debug: true\n', 'a/debug: true\n'],
      ['by going', 'strategicPatches:\n        - |\n          debug: true\n', 'strategicPatches: []\n'],
    ])('fail when it changes %s', (_, from, to) => {
      expect(original).toContain(from);
      expect(reconcile(release, chartFor(original.replace(from, to)), [], 'helm3')).toMatchObject({
        status: 1,
        stderr: expect.stringMatching(/STALE.*run talos-hash flux/),
      });
    });
  });

  describe('with a hook that shares its name with a role that we edit', () => {
    const edited = role([grant(['get'], ['w'])]);
    const hook = role([]).replace('name: r', 'name: r\n  annotations: {helm.sh/hook: pre-install}');
    const chart = () => chartFor(stream(template(), deployment(), edited, hook));

    test.each(['combined', 'separate'])('are refused under the strategy %s', (postRenderStrategy) => {
      expect(flux(helmRelease({ postRenderStrategy }), ['--chart', chart()])).toMatchObject({
        status: 1,
        stdout: '',
        stderr: expect.stringMatching(/error\[flux-namesake\]: Role default\/r [^]*nohooks/),
      });
    });

    test('work under "nohooks", which withholds hooks as Helm 3 does', () => {
      const release = succeed(flux(helmRelease({ postRenderStrategy: 'nohooks' }), ['--chart', chart()]));
      const rules = ofKind(sortedObjects(reconcile(release, chart(), [], 'helm3')), 'Role').flatMap(
        (each) => each.rules ?? [],
      );
      expect(rules).toEqual([grant(['get'], [`w-${HASH}`])]);
    });
  });

  test('that rename a hook fail where hooks are withheld, unless the HelmRelease says how they are passed', () => {
    const hook = job(apply(), { metadata: { annotations: { 'helm.sh/hook': 'pre-install' } } });
    const chart = chartFor(stream(hook, deployment(), RIGHTS));
    expectSameObjects(chart);
    expect(reconcile(generate(chart), chart, [], 'helm3').stderr).toMatch(/STALE Job j .* needs postRenderStrategy/);
    expect(succeed(flux(helmRelease({ postRenderStrategy: 'combined' }), ['--chart', chart]))).not.toContain('needs');
  });

  test("follow the user's own post-renderer, which changes no name by merely being there", () => {
    const chart = chartFor(stream(template({ spec: patchOf('{a: yes}') }), deployment()));
    const nameWith = (path, value) => {
      const own = {
        kustomize: {
          patches: [{ target: { kind: 'TalosConfigTemplate' }, patch: JSON.stringify([{ op: 'add', path, value }]) }],
        },
      };
      const release = succeed(flux(helmRelease({ postRenderers: [own] }), ['--chart', chart]));
      return ofKind(sortedObjects(reconcile(release, chart)), 'TalosConfigTemplate')[0].metadata.name;
    };
    const plain = ofKind(sortedObjects(helm.hashed('template', chart)), 'TalosConfigTemplate')[0].metadata.name;
    expect(nameWith('/metadata/labels', { a: 'b' })).toBe(plain);
    expect(nameWith('/spec/template/spec/talosVersion', 'v1.10')).not.toBe(plain);
  });

  test("fail when a CronJob's env changes the name that its mounted script asks for", () => {
    const cronJob = (POOL) => {
      const jobTemplate = { spec: JSON.parse(job('', { ...mounting(), env: { POOL } })).spec };
      return `${JSON.stringify({ apiVersion: 'batch/v1', kind: 'CronJob', metadata: { name: 'c' }, spec: { jobTemplate } })}\n`;
    };
    const script = configMap({ 'run.sh': 'kubectl get talosconfigtemplate "$POOL"' });
    const chart = (pool) => chartFor(stream(template(), deployment(), script, cronJob(pool)));
    const release = generate(chart('w'));
    expect(succeed(reconcile(release, chart('w')))).toMatch(new RegExp(`talosconfigtemplate "?w-${HASH}`));
    expect(reconcile(release, chart('other')).stderr).toContain('STALE');
  });

  test('pass on the hooks alone, as the "separate" strategy runs them', () => {
    const chart = chartFor(stream(template(), deployment(), sharedPatch('p', { strategicPatches: ['debug: true'] })));
    const release = succeed(flux(helmRelease({ postRenderStrategy: 'separate' }), ['--chart', chart]));
    expect(reconcile(release, chartFor(configMap({}))).status).toBe(0);
  });

  describe('once the chart has changed', () => {
    const clusterClass = (count) =>
      `apiVersion: cluster.x-k8s.io/v1beta2\nkind: ClusterClass\nmetadata: {name: c}\nspec:\n  workers:\n    machineDeployments:\n${'      - {bootstrap: {templateRef: {kind: TalosConfigTemplate, name: w}}}\n'.repeat(count)}`;
    const envFrom = { container: { envFrom: [{ configMapRef: { name: 'cm' } }] } };
    const shared = sharedPatch('p', { kinds: ['TalosControlPlane', 'Server'], strategicPatches: ['debug: true\n'] });
    const original = stream(
      shared,
      controlPlane({}),
      sidero('Server', 's1'),
      deployment({ name: 'static' }).replace(/configRef:[^]*/, 'dataSecretName: s\n'),
      JOB_POOL,
      template({ metadata: 'labels: {chart: one}' }),
      `${deployment()}  replicas: 3\n`,
      deployment({ name: 'kubeadm', ref: 'w' }).replace('TalosConfigTemplate', 'KubeadmConfigTemplate'),
      clusterClass(1),
      configMap({ V: 'v1.9', unused: 'one' }),
      job(apply(template({ name: 'x', version: '$V' })), envFrom),
      job('migrate', { name: 'migrate-17' }),
    );
    let release;
    beforeAll(() => {
      release = generate(chartFor(original));
    });
    const after = (from, to) => {
      expect(original).toContain(from);
      return reconcile(release, chartFor(original.replace(from, () => to)));
    };

    test.each([
      ['a spec', 'generateType: worker\n', 'generateType: join\n'],
      [
        'a new field of a spec',
        'generateType: worker\n',
        'generateType: worker\n      hostname: {source: MachineName}\n',
      ],
      ['a template that is now skipped', 'labels: {chart: one}', 'annotations: {talos-hash/skip: "true"}'],
      ['a literal in env', 'mgmt.example.com', 'other.example.com'],
      ['a literal in a script', '/dev/vda', '/dev/vdb'],
      ['a literal in a ConfigMap', '"v1.9"', '"v1.10"'],
      ["a Job's own hash", '4f09c1', '5f09c1'],
      ['a reference', '          name: w\n', '          name: x\n'],
      ['a reference that is gone', '        configRef:\n', '        otherRef:\n'],
      ['a reference that is now ours', 'KubeadmConfigTemplate', 'TalosConfigTemplate'],
      ['a rule that moved', 'rules:\n', 'rules:\n  - {apiGroups: [""], resources: [pods], verbs: [get]}\n'],
      ['a new template', clusterClass(1), stream(clusterClass(1), template({ name: 'new' }))],
      ['a new consumer', clusterClass(1), stream(clusterClass(1), deployment({ name: 'new', ref: 'w' }))],
      ['a pool that had no template', 'dataSecretName: s', 'configRef: {kind: TalosConfigTemplate, name: w}'],
      ['a shared patch that is gone', shared, ''],
      ['a new Server that is due a shared patch', shared, stream(shared, sidero('Server', 's2'))],
      ['a new init config', '"controlPlaneConfig":{', '"controlPlaneConfig":{"init":{"generateType":"init"},'],
      ['a role that is renamed', 'kind: Role\nmetadata:\n  name: ', 'kind: Role\nmetadata:\n  name: new-'],
      ['a new class', clusterClass(1), clusterClass(2)],
    ])('fail for %s, and say what to do', (_, from, to) => {
      expect(after(from, to)).toMatchObject({ status: 1, stderr: expect.stringMatching(/STALE.*run talos-hash flux/) });
    });

    test.each([
      ['replicas', 'replicas: 3', 'replicas: 4'],
      ['chart labels', 'labels: {chart: one}', 'labels: {chart: two, more: x}\n  annotations: {a: b}'],
      ['the Kubernetes version', 'version: v1.34.1', 'version: v1.34.2'],
      ['a rule that we do not edit', 'resourceNames: [edge]', 'resourceNames: [other]'],
      ['a ConfigMap entry that feeds nothing', '"unused":"one"', '"unused":"two"'],
      ["another Job's suffix", 'migrate-17', 'migrate-18'],
    ])('pass for %s', (_, from, to) => {
      expect(sortedObjects(after(from, to))).toEqual(
        sortedObjects(helm.hashed('template', chartFor(original.replace(from, to)), '--post-renderer-args=-ndefault')),
      );
    });
  });
});

describeCluster('the real HelmRelease CRD', { layout: 'v1beta1', programs: ['flux', 'helm4'] }, (cluster) => {
  test('accepts the example, the patches of a Job chart, and as much as flux lets through', async () => {
    cluster.installCrds(fluxCrds());
    const chartRef = { kind: 'OCIRepository', name: 'pools' };
    const jobs = succeed(flux(helmRelease({ chartRef }), ['--chart', join(ROOT, 'examples/job-pools')]));
    for (const text of [readFileSync(join(ROOT, 'examples/flux/helmrelease.yaml'), 'utf8'), jobs]) {
      const namespace = cluster.namespace();
      namespace.apply(text.replace(/^ {2}namespace: .*\n/gm, ''), '--validate=strict');
      expect(namespace.get('helmrelease', 'demo').spec.postRenderers).toEqual(
        ofKind(sortedObjects({ status: 0, stdout: text }), 'HelmRelease')[0].spec.postRenderers,
      );
    }

    // The limit is ours to state, so the server has to agree with it on both sides.
    const padded = (bytes) => helmRelease({ chartRef, values: { pad: 'a '.repeat(bytes / 2) } });
    const ours = (text, ...args) =>
      flux(text, ['--rendered=out.yaml', ...args], { files: { 'out.yaml': stream(template(), deployment()) } });
    const stored = (text) => cluster.namespace().apply(text.replace(/^ {2}namespace: .*\n/m, ''));
    expect(stored(succeed(ours(padded(1_530_000)))).status).toBe(0);
    expect(ours(padded(1_580_000))).toMatchObject({ status: 1, stderr: expect.stringContaining('entry-too-large') });
    expect(stored(succeed(ours(padded(1_580_000), '--ignore=flux-entry-too-large'))).stderr).toContain('too large');
  });
});
