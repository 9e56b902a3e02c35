import { check, diff } from '../../../src/index.js';
import { shapesAfter, shapesIn } from '../../../src/capi/schema/served.js';
import { setIn } from '../../../src/lib/json.js';
import { controlPlaneOf } from '../../support/control-planes.js';
import { controlPlane, machinePool, reference, staticMachine, streamOf, workers } from '../../support/pools.js';

/** The same objects, with a field set in the last one. */
const withField = (objects, path, value) => [...objects.slice(0, -1), setIn(objects.at(-1), path.split('.'), value)];
const findingsIn = (objects, options) => check(streamOf(objects), options).findings;
const outcome = (before, after) => {
  const [{ effects, machinesLost }] = diff(streamOf(before), streamOf(after)).pools;
  return [...effects, machinesLost];
};
const [older, newer] = ['v1beta1', 'v1beta2'].map((layout) => (settings) => workers('w', { layout, ...settings }));
const ON_DELETE = { type: 'OnDelete' };

test.each([
  ['spec.strategy', ON_DELETE, newer(), 'did you mean spec.rollout.strategy?'],
  ['spec.rollout', { strategy: ON_DELETE }, older(), 'how v1beta2 writes it'],
  ['spec.template.spec.nodeDrainTimeout', '1m', newer(), 'spec.template.spec.deletion.nodeDrainTimeoutSeconds?'],
  ['spec.template.spec.infrastructureRef.namespace', 'n', newer(), 'how v1beta1 writes it'],
  ['spec.replica', 1, older(), 'did you mean "replicas"?'],
  ['spec.version', 'v1.34.1', older(), 'did you mean spec.template.spec.version?'],
  ['spec.strategy.tpye', 'OnDelete', older(), 'did you mean "type"?'],
  ['metadata.anotations', {}, older(), 'did you mean "annotations"?'],
  ['spec.rolloutAfter', '2020-01-01T00:00:00Z', controlPlane('cp'), 'remove it'],
  ['spec.controlPlaneConfig.controlplane.strategicPatch', [], controlPlane('cp'), 'did you mean "strategicPatches"?'],
  ['spec.rolloutStrategy', {}, [controlPlaneOf('KubeadmControlPlane', {}, 'v1beta2')], 'how v1beta1 writes it'],
])('%s is a warning, with a hint', (path, value, objects, hint) => {
  const edited = withField(objects, path, value);
  const expected = [{ code: 'unknown-field', severity: 'warning', path, fix: expect.stringContaining(hint) }];
  expect(findingsIn(edited)).toMatchObject(expected);
  expect(diff(streamOf(objects), streamOf(edited)).findings).toMatchObject(expected);
  expect(findingsIn(edited, { ignore: ['unknown-field'] })).toEqual([]);
});

test('valid objects, a null, and a version or a kind that is not in the table give no finding', () => {
  const valid = ['v1beta1', 'v1beta2'].flatMap((layout) => [
    workers('w', { layout, strategy: ON_DELETE, drainSeconds: 5, labels: { any: 'label' } }),
    machinePool('p', { layout }),
    staticMachine('m', { layout }),
  ]);
  const unchecked = [
    withField(newer(), 'spec.strategy', null),
    withField(withField(newer(), 'spec.newField', 1), 'apiVersion', 'cluster.x-k8s.io/v1'),
    controlPlaneOf('OtherControlPlane', { newField: 1 }),
  ];
  expect([...valid, ...unchecked, controlPlane('cp')].flatMap((objects) => findingsIn(objects))).toEqual([]);
});

test.each([
  [newer(), reference('MetalMachineTemplate', 'w'), 'error', 'without apiGroup'],
  [older(), reference('MetalMachineTemplate', 'w', 'v1beta2'), 'error', 'without apiVersion'],
  [newer(), { kind: 'MetalMachineTemplate', name: 'w' }, 'warning', 'without apiGroup'],
])("a reference in the other version's form is found: %#", (objects, written, severity, says) => {
  expect(findingsIn(withField(objects, 'spec.template.spec.infrastructureRef', written))).toMatchObject([
    { code: 'malformed-reference', severity, message: expect.stringContaining(says) },
  ]);
});

test("a patch's order is ours, and never reaches the server", () => {
  const patches = [{ op: 'add', path: '/debug', value: true, order: 1 }];
  expect(
    findingsIn(withField(controlPlane('cp'), 'spec.controlPlaneConfig.controlplane.configPatches', patches)).map(
      ({ code }) => code,
    ),
  ).not.toContain('unknown-field');
});

describe('such a field is not believed', () => {
  test.each([
    [newer, 'spec.strategy', ON_DELETE],
    [older, 'spec.rollout', { strategy: ON_DELETE }],
    [older, 'spec.template.spec.paused', true],
    [older, 'spec.pasued', true],
  ])('it holds no roll: %#', (pool, path, value) => {
    const [before, after] = ['sda', 'sdb'].map((disk) => withField(pool({ disk }), path, value));
    expect(outcome(before, after)).toEqual(['replace', 2]);
  });

  test('it asks for no roll', () => {
    expect(outcome(newer(), withField(newer(), 'spec.rolloutAfter', '2020-01-01T00:00:00Z'))).toEqual([0]);
  });

  test('a field that slips to another level is no longer set', () => {
    const slipped = withField(older(), 'spec.failureDomain', 'a');
    expect(outcome(older({ failureDomain: 'a' }), slipped)).toEqual(['replace', 2]);
  });

  test('in an entry of a topology', () => {
    const clusterOf = (version) => ({
      apiVersion: 'cluster.x-k8s.io/v1beta2',
      kind: 'Cluster',
      metadata: { name: 'c' },
      spec: {
        topology: { version, workers: { machineDeployments: [{ name: 'a', replicas: 2, strategy: ON_DELETE }] } },
      },
    });
    const { pools, findings } = diff(streamOf(clusterOf('v1.34.1')), streamOf(clusterOf('v1.34.2')));
    expect(pools[1]).toMatchObject({ effects: ['replace'], machinesLost: 2 });
    expect(findings).toMatchObject([{ path: 'spec.topology.workers.machineDeployments[0].strategy' }]);
  });
});

test.each(['infrastructureRef', 'bootstrap.configRef'])('the rest of a v1beta1 %s may roll', (place) => {
  const change = (key) => outcome(older(), withField(older(), `spec.template.spec.${place}.${key}`, 'n'));
  expect(['resourceVersion', 'uid', 'fieldPath'].map(change)).toEqual(Array(3).fill(['replace', null]));
});

test("a CRD in the stream sets aside the cluster's schema for its group", () => {
  const schemaOf = (group) => ({
    properties: { spec: {} },
    'x-kubernetes-group-version-kind': [{ group, version: 'v1', kind: 'A' }],
  });
  const served = new Map(
    ['a.io', 'b.io'].flatMap((group) => shapesIn(`${group}/v1`, { components: { schemas: { A: schemaOf(group) } } })),
  );
  const crd = streamOf({ kind: 'CustomResourceDefinition', metadata: { name: 'as.a.io' } });
  expect([...shapesAfter(crd, served).keys()]).toEqual(['b.io/v1 A']);
});
