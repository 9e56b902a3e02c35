import { flux, helmRelease, reconcile, sortedObjects } from '../support/flux.js';
import { add, controlPlane, sharedPatch, sidero, worker } from '../support/configs.js';
import { chartOf, HELMS, helmWithPlugin } from '../support/helm.js';
import { apply, job, RIGHTS, scriptOf } from '../support/jobs.js';
import { runScript } from '../support/shell.js';
import { describeWith, succeed } from '../support/programs.js';
import { deployment, objectsOf, ofKind, refused, rendered, stream, template } from '../support/streams.js';

const san = (name, more) => add('/machine/certSANs/-', name, more);
const specOf = (objects) => ofKind(objects, 'TalosConfigTemplate')[0].spec.template.spec;
const CNI = 'cluster:\n  network:\n    cni: {name: none}\n';

test('order sorts stably, and leaves the name of the same list written out', () => {
  const ordered = rendered(
    worker({ configPatches: [san('d', { order: 1 }), san('b'), san('c', { order: 0 }), san('a', { order: -5 })] }),
  );
  const plain = rendered(worker({ configPatches: ['a', 'b', 'c', 'd'].map((name) => san(name)) }));
  expect(ordered.objects).toEqual(plain.objects);
});

test('order is compiled away in block style too', () => {
  const spec =
    'configPatches:\n  - op: add\n    path: /machine/time/disabled\n    value: true\n  - order: -1\n    op: add\n    path: /machine/time\n    value: {}\n';
  expect(specOf(rendered(stream(template({ spec }), deployment())).objects).configPatches).toEqual([
    add('/machine/time', {}),
    add('/machine/time/disabled', true),
  ]);
});

describe('a TalosConfigPatch', () => {
  test('is merged by order, then own entries first, then by name, and dropped', () => {
    const patches = [
      sharedPatch('z', { configPatches: [san('z')] }),
      sharedPatch('late', {
        order: 5,
        configPatches: [san('late'), san('first', { order: -9 })],
        strategicPatches: ['persist: true'],
      }),
      sharedPatch('early', { order: -1, strategicPatches: [CNI] }),
      sharedPatch('a', { configPatches: [san('a')] }),
    ];
    const pool = worker({ configPatches: [san('own')], strategicPatches: ['debug: true\n'] });
    const { objects } = rendered(stream(pool, ...patches));
    expect(specOf(objects).configPatches.map(({ value }) => value)).toEqual(['first', 'own', 'a', 'z', 'late']);
    expect(specOf(objects).strategicPatches).toEqual([CNI, 'debug: true\n', 'persist: true\n']);
    expect(ofKind(objects, 'TalosConfigPatch')).toEqual([]);
    expect(rendered(stream(...patches.reverse(), pool)).objects).toEqual(objects);
  });

  test.each([
    { matchLabels: { gpu: 'yes' } },
    { gpu: 'yes' },
    { matchExpressions: [{ key: 'gpu', operator: 'Exists' }] },
  ])('rolls just the pools that %j selects', (selector) => {
    const names = (value) =>
      rendered(
        stream(
          worker({}, { name: 'a', labels: { gpu: 'yes' } }),
          worker({}, { name: 'b' }),
          sharedPatch('p', { selector, configPatches: [san(value)] }),
        ),
      ).names;
    expect(names('x').map((name, index) => name === names('y')[index])).toEqual([false, true]);
  });

  test('reaches other kinds only when it lists them, and no unused init', () => {
    const others = [controlPlane({}, { init: {} }), sidero('Server', 's'), sidero('ServerClass', 'c')];
    const count = (kinds) =>
      rendered(stream(worker({}), ...others, sharedPatch('p', { kinds, strategicPatches: [CNI] }))).text.split('cni:')
        .length - 1;
    expect([
      count(undefined),
      count(['TalosControlPlane']),
      count(['Server', 'ServerClass', 'TalosConfigTemplate']),
    ]).toEqual([1, 1, 3]);
  });

  test('stays in its namespace', () => {
    expect(
      rendered(stream(worker({}), sharedPatch('p', { strategicPatches: [CNI] }, { namespace: 'other' })), {
        namespace: 'a',
      }).codes,
    ).toEqual(['unused-config-patch']);
  });

  test('arrives in a heredoc as text', () => {
    const hostile = 'machine:\n  env:\n    a: "$(touch x) `id` \\\\ $$ ${HOME}"\n';
    const { objects } = rendered(
      stream(job(apply()), deployment(), RIGHTS, sharedPatch('p', { strategicPatches: [hostile] })),
    );
    const script = scriptOf(objects).replace(/\$\$/g, '$');
    expect(specOf(objectsOf(runScript(script).applied)).strategicPatches).toEqual([hostile]);
  });

  test('is where a finding about its entry points', () => {
    const { findings } = refused(
      stream(worker({ configPatches: [san('a')] }), sharedPatch('p', { configPatches: [add('/no/parent', 1)] })),
    );
    expect(findings).toMatchObject([
      {
        resource: { kind: 'TalosConfigPatch' },
        path: 'spec.configPatches[0]',
        message: expect.stringContaining('config of TalosConfigTemplate w'),
      },
    ]);
  });
});

describeWith([...HELMS, 'kustomize'], 'under real Helm and kustomize', () => {
  const shared =
    'apiVersion: talos-hash/v1\nkind: TalosConfigPatch\nmetadata: {name: cni}\nspec:\n  kinds: [TalosConfigTemplate, TalosControlPlane]\n  selector: {matchLabels: {cni: cilium}}\n  strategicPatches:\n    - |\n      cluster: {network: {cni: {name: none}}}\n';
  const plane = controlPlane({ configPatches: [san('b'), san('a', { order: -1 })] }).replace(
    '"name":"cp"',
    '"name":"cp","labels":{"cni":"cilium"}',
  );
  const text = stream(shared, plane, worker({}, { labels: { cni: 'cilium' } }), worker({}, { name: 'other' }));
  const chartFor = (all) => chartOf({ 'all.yaml': all.replaceAll('}}', '} }').replaceAll('}}', '} }') });

  test('every host gives the same objects, and Flux notices a change of patch or label', () => {
    const [helm3, helm4] = HELMS.map((version) =>
      sortedObjects(helmWithPlugin(version).hashed('template', chartFor(text))),
    );
    const release = succeed(flux(helmRelease(), ['--chart', chartFor(text)]));
    expect(helm4).toEqual(helm3);
    expect(sortedObjects(reconcile(release, chartFor(text)))).toEqual(helm3);
    for (const changed of [
      text.replace('name: none', 'name: flannel'),
      text.replace('"name":"other"', '"name":"other","labels":{"cni":"cilium"}'),
      text.replace('"order":-1', '"order":1'),
    ]) {
      expect(reconcile(release, chartFor(changed)).stderr).toContain('run talos-hash flux');
    }
  });
});
