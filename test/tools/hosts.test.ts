import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { chartOf, HELMS, helmWithPlugin } from '../support/helm.js';
import { pathWith, snippets } from '../support/hosts.js';
import { JOB_POOL } from '../support/jobs.js';
import {
  describeWith,
  EXECUTABLE,
  isolatedEnv,
  PROGRAMS,
  ROOT,
  run,
  scratch,
  succeed,
  talosHash,
} from '../support/programs.js';
import { configRefs, deployment, HASH, objectsOf, ofKind, stream, template } from '../support/streams.js';

const read = (file) => readFileSync(join(ROOT, file), 'utf8');

const POOLS = join(ROOT, 'examples/pools');
const POOL_NAMES = ['demo-general-5be45c', 'demo-storage-c09f6e'];
const BROKEN = stream(template({ name: 'blue' }), deployment({ ref: 'bleu' }));
const REPORT = /error\[dangling-reference\][^]*fix: did you mean "blue"\?/;

const namesOf = (objects, kind = 'TalosConfigTemplate') => ofKind(objects, kind).map(({ metadata }) => metadata.name);

test.each([
  ['kustomize', 0, 'examples/kustomize/kustomization.yaml'],
  ['kustomize', 1, 'examples/kustomize/talos-hash.yaml'],
  ['helmfile', 0, 'examples/helmfile/helmfile.yaml'],
])('%s snippet %i is %s', (host, index, file) => {
  expect(snippets(host)[index]).toBe(read(file));
});

describeWith(['kustomize', ...HELMS], 'kustomize', () => {
  const env = { PATH: pathWith({ 'talos-hash': EXECUTABLE, kustomize: PROGRAMS.kustomize }) };
  const [kustomization, transformer, command] = snippets('kustomize');
  const [{ metadata }] = objectsOf(transformer);
  const withSpec = (spec) => JSON.stringify({ apiVersion: 'talos-hash/v1', kind: 'Options', metadata, spec });
  const withData = (data) => JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata, data });

  function build(resources, config = withSpec({}), settings = '') {
    const cwd = scratch({
      'examples/kustomize/kustomization.yaml': kustomization + settings,
      'examples/kustomize/talos-hash.yaml': config,
      'examples/kustomize/pool.yaml': resources,
    });
    return run('sh', ['-c', command], { env, cwd });
  }
  const built = (...args) => objectsOf(succeed(build(...args)));

  test('builds the example, and leaves none of its own notes behind', () => {
    const output = succeed(run('sh', ['-c', command], { env, cwd: ROOT }));
    const objects = objectsOf(output);
    expect([namesOf(objects), configRefs(objects)]).toEqual([[POOL_NAMES[0]], [POOL_NAMES[0]]]);
    expect(output).not.toMatch(/config\.k(ubernetes|8s)\.io/);
  });

  describe.each(HELMS)('on what %s renders', (version) => {
    let helm;
    beforeAll(() => {
      helm = helmWithPlugin(version);
    });

    test.each(['pools', 'job-pools'])('%s gets the names that Helm gives it, and loses Required', (chart) => {
      const args = ['template', 'demo', join(ROOT, 'examples', chart)];
      const raw = succeed(helm.plain(...args));
      const underHelm = objectsOf(succeed(helm.hashed(...args)));
      const output = succeed(build(raw));
      const objects = objectsOf(output);
      const identities = (list) => list.map(({ kind, metadata }) => `${kind}/${metadata.name}`).sort();

      expect(identities(objects)).toEqual(identities(underHelm));
      expect(configRefs(objects).sort()).toEqual(configRefs(underHelm).sort());
      expect(configRefs(objects)).toEqual(Array(2).fill(expect.stringMatching(/-[0-9a-f]{6}$/)));
      expect([namesOf(objectsOf(raw), 'Required'), namesOf(objects, 'Required')]).toEqual([['demo'], []]);
      expect(talosHash(['check', '--as-is'], output).status).toBe(0);
    });
  });

  test.each([
    ['the spec of any kind', withSpec({ hashLength: 8, keep: false, external: ['a', 'shared-*'] })],
    ['the data of a ConfigMap', withData({ hashLength: '8', keep: 'false', external: 'a,shared-*' })],
  ])('takes options from %s', (_, config) => {
    const objects = built(stream(template(), deployment(), deployment({ name: 'x', ref: 'shared-x' })), config);
    expect(configRefs(objects)).toEqual([expect.stringMatching(`^w-${HASH}[0-9a-f]{2}$`), 'shared-x']);
    expect(ofKind(objects, 'TalosConfigTemplate')[0].metadata.annotations).toEqual({
      'talos-hash/source-name': 'w',
      'talos-hash/digest': expect.stringMatching(`^v1:${HASH}`),
    });
    expect(objects).toHaveLength(3);
  });

  test('hashes a spec after the patches of its own kustomization', () => {
    const patches = `patches: ${JSON.stringify([{ patch: template({ version: 'v1.12' }) }])}\n`;
    const wanted = succeed(talosHash([], stream(template({ version: 'v1.12' }), deployment())));
    const names = configRefs(built(stream(template(), deployment()), withSpec({}), patches));
    expect(names).toEqual(configRefs(objectsOf(wanted)));
    expect(names).not.toEqual([`w-${HASH}`]);
  });

  test('hashes the string that kustomize makes of a plain yes', () => {
    const pool = (value) =>
      stream(template({ spec: `configPatches: [{op: add, path: /machine/token, value: ${value}}]\n` }), deployment());
    const quoted = objectsOf(succeed(talosHash([], pool('"yes"'))));
    expect(ofKind(built(pool('yes')), 'TalosConfigTemplate')).toEqual(ofKind(quoted, 'TalosConfigTemplate'));
  });

  test('renames the template in a heredoc, and its Job', () => {
    const objects = built(JOB_POOL);
    const direct = objectsOf(succeed(talosHash([], JOB_POOL)));
    expect(configRefs(objects)).toEqual(['edge-blue-23b690']);
    expect(JSON.stringify(ofKind(objects, 'Job'))).toContain('name: edge-blue-23b690');
    expect(ofKind(objects, 'Job')).toEqual(ofKind(direct, 'Job'));
  });

  test('fails the build on a refusal, and shows the report', () => {
    const { status, stdout, stderr } = build(BROKEN);
    expect([status, stdout]).toEqual([1, '']);
    expect(stderr).toMatch(REPORT);
  });

  test('fails the build on a misspelt option', () => {
    const { status, stdout, stderr } = build(stream(template(), deployment()), withData({ hashLenght: '8' }));
    expect([status, stdout]).toEqual([1, '']);
    expect(stderr).toMatch(/functionConfig\.data\.hashLenght.*"hashLength"/);
  });
});

for (const version of HELMS) {
  describeWith(['helmfile', version], `helmfile with ${version}`, () => {
    function helmfile(file) {
      // Helm 4 has to manage with the plugin alone.
      const executable = version === 'helm3' ? { 'talos-hash': EXECUTABLE } : {};
      const env = {
        ...helmWithPlugin(version).env,
        PATH: pathWith({ helm: PROGRAMS[version], ...executable }),
        HELMFILE_CACHE_HOME: scratch(),
        HELMFILE_UPGRADE_NOTICE_DISABLED: 'true',
      };
      return run(PROGRAMS.helmfile, ['--file', file, 'template'], { env });
    }
    function withChart(resources) {
      const text = snippets('helmfile')[0].replace('../pools', chartOf({ 'pool.yaml': resources }));
      return helmfile(join(scratch({ 'helmfile.yaml': text }), 'helmfile.yaml'));
    }

    test('renders the example', () => {
      const objects = objectsOf(succeed(helmfile(join(ROOT, 'examples/helmfile/helmfile.yaml'))));
      expect([namesOf(objects), configRefs(objects), namesOf(objects, 'Required')]).toEqual([
        POOL_NAMES,
        POOL_NAMES,
        [],
      ]);
    });

    test('passes the namespace on', () => {
      const namesakes = [template({ namespace: 'tenant-a' }), template({ namespace: 'tenant-b', version: 'v1.12' })];
      expect(configRefs(objectsOf(succeed(withChart(stream(...namesakes, deployment())))))).toEqual([`w-${HASH}`]);
    });

    test('fails on a refusal, and shows the report', () => {
      const { status, stdout, stderr } = withChart(BROKEN);
      expect([status, stdout]).toEqual([1, '']);
      expect(stderr).toMatch(REPORT);
    });
  });

  describeWith([version], `the Argo CD command with ${version}`, () => {
    function generate(cwd) {
      const { command, args } = objectsOf(snippets('Argo CD')[0])[0].spec.generate;
      const PATH = pathWith({ helm: PROGRAMS[version], 'talos-hash': EXECUTABLE });
      const env = {
        ...isolatedEnv(),
        PATH,
        ARGOCD_APP_NAME: 'demo',
        ARGOCD_APP_NAMESPACE: 'tenant-a',
        KUBE_VERSION: '1.29.7',
        KUBE_API_VERSIONS: 'v1,cluster.x-k8s.io/v1beta2,cluster.x-k8s.io/v1beta2/Machine',
      };
      return run(command[0], [...command.slice(1), ...args], { env, cwd });
    }

    test('renders the example', () => {
      expect(configRefs(objectsOf(succeed(generate(POOLS))))).toEqual(POOL_NAMES);
    });

    test("gives the chart the cluster's version and APIs", () => {
      const data =
        '{version: {{ .Capabilities.KubeVersion.Version }}, has: {{ .Capabilities.APIVersions.Has "cluster.x-k8s.io/v1beta2" }} }';
      const chart = chartOf({
        'seen.yaml': `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: seen}\ndata: ${data}\n`,
      });
      expect(objectsOf(succeed(generate(chart)))[0].data).toEqual({ version: 'v1.29.7', has: true });
    });

    test('fails when helm does', () => {
      const { status, stderr } = generate(chartOf({ 'pool.yaml': '{{ fail "no pools given" }}' }));
      expect([status, stderr]).toEqual([1, expect.stringContaining('no pools given')]);
    });
  });
}

test("helm-unittest's file markers survive, each before its own documents", () => {
  const marker = '---\n#### file: ';
  const files = {
    'NOTES.txt': 'Installed: one pool.\nTo list it: kubectl get machines: done\n',
    'a-empty.yaml': '\n',
    'b-required.yaml': 'apiVersion: talos-hash/v1\nkind: Required\nmetadata:\n  name: demo\n',
    'c-template.yaml': template(),
    'd-pool.yaml': stream(deployment()),
  };
  const input = Object.entries(files).map(([name, text]) => `${marker}${name}\n${text}`);
  const { args } = objectsOf(snippets('helm-unittest')[0])[0].postRenderer;
  const blocks = succeed(talosHash(args, input.join(''))).split(marker);
  const output = Object.fromEntries(blocks.slice(1).map((block) => block.split(/\n([^]*)/, 2)));

  expect(output['NOTES.txt']).toBe(files['NOTES.txt']);
  expect(objectsOf(output['b-required.yaml'] ?? '')).toEqual([]);
  expect(namesOf(objectsOf(output['c-template.yaml']))).toEqual([`w-${HASH}`]);
  expect(configRefs(objectsOf(output['d-pool.yaml']))).toEqual([`w-${HASH}`]);
});
