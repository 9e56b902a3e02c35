import { RECHECK_AFTER_MS, deleteUnused } from '../../../src/commands/prune/delete.js';
import { isManagedTemplate, decidePruning } from '../../../src/commands/prune/decide.js';
import { UsageError } from '../../../src/lib/errors.js';
import { liveResource } from '../../../src/lib/kube/resource.js';
import { apply, configMap, job, mounting } from '../../support/jobs.js';
import { deployment, GROUP, stream, template } from '../../support/streams.js';

const NOW = Date.parse('2026-01-02T00:00:00Z');
const EAGER = { minAgeSeconds: 0, keepLast: 0 };
const OWNED = { annotations: { 'meta.helm.sh/release-name': 'r' } };

const live = (value, namespace = 'n') => liveResource({ ...value, metadata: { namespace, ...value.metadata } });
const managed = (name, { minutes = 600, kind = 'TalosConfigTemplate', spec = {}, ...metadata } = {}) =>
  live({
    apiVersion: `${GROUP}/v1alpha3`,
    kind,
    metadata: {
      name,
      uid: name,
      labels: { 'talos-hash/managed': 'true' },
      creationTimestamp: new Date(NOW - minutes * 60_000).toISOString(),
      ...metadata,
    },
    spec,
  });
const consumer = (spec) => live({ apiVersion: 'cluster.x-k8s.io/v1beta2', kind: 'New', metadata: { name: 'c' }, spec });
const release = (manifest, status = 'deployed') => ({ name: 'r', namespace: 'n', status, manifests: [manifest] });
const surveyOf = (templates, objects = [], releases = []) => ({
  templates,
  objects: [...templates, ...objects],
  releases,
  sawAllNamespaces: true,
});
const codes = (survey, policy = EAGER) =>
  decidePruning(survey, policy, NOW).map(({ reasons }) => reasons.map(({ code }) => code).join(' '));
const going = (templates, policy, objects) =>
  decidePruning(surveyOf(templates, objects), { ...EAGER, ...policy }, NOW).flatMap((each) =>
    each.shouldDelete ? [each.template.name] : [],
  );

test.each([
  [{ ref: { apiVersion: `${GROUP}/v9`, kind: 'TalosConfigTemplate', name: 'w' } }, 'referenced'],
  [{ ref: { kind: 'TalosConfigTemplate', name: 'w', namespace: 'other' } }, 'referenced'],
  [{ templateRef: { name: 'w' } }, 'referenced'],
  [{ secretRef: { name: 'w' } }, 'unused'],
  [{ ref: { kind: 'MetalMachineTemplate', name: 'w' } }, 'unused'],
  [{ ref: { apiGroup: 'example.org', kind: 'TalosConfigTemplate', name: 'w' } }, 'unused'],
])('%j leaves it %s', (spec, expected) => {
  expect(codes(surveyOf([managed('w')], [consumer(spec)]))).toEqual([expected]);
});

test.each([
  ['m-bootstrap-data', 'referenced'],
  ['gone-bootstrap-data', 'unused'],
  [undefined, 'unused'],
])('an earlier TalosConfig whose Secret is %s is %s', (dataSecretName, expected) => {
  const config = live({ ...managed('m-1', { kind: 'TalosConfig' }).value, status: { dataSecretName } });
  const bootstrap = { configRef: { kind: 'TalosConfig', name: 'm-2' }, dataSecretName: 'm-bootstrap-data' };
  const pool = live({ ...consumer({ template: { spec: { bootstrap } } }).value, kind: 'MachinePool' });
  expect(codes(surveyOf([config], [pool]))).toEqual([expected]);
});

test.each([
  ['kubectl get tct/w-1.', {}, 'named-by-job'],
  ['echo "${X:-w-1}"', {}, 'named-by-job'],
  ['printf "a\\nw-1\\n"', {}, 'named-by-job'],
  ['run', { env: { NAME: 'w-1' } }, 'named-by-job'],
  ['run', { container: { envFrom: [{ configMapRef: { name: 'cm' } }] } }, 'named-by-job'],
  ['run', { pod: { volumes: [{ projected: { sources: [{ configMap: { name: 'cm' } }] } }] } }, 'named-by-job'],
  [apply(template({ name: 'w-${N}' })), { env: { N: '1' } }, 'named-by-job'],
  ['kubectl get tct w-12 new-w-1', {}, 'unused'],
  ['talos-hash/source-name: w-1', {}, 'unused'],
])('a Job with %j and %j leaves it %s', (script, options, expected) => {
  const objects = [job(script, options), configMap({ key: 'w-1' })].map((text) => live(JSON.parse(text)));
  expect(codes(surveyOf([managed('w-1')], objects))).toEqual([expected]);
});

test.each([
  ['holds it', OWNED, release(template()), 'in-release'],
  ['carries it', OWNED, release(template({ metadata: 'annotations: {talos-hash/carried: "true"}' })), 'unused'],
  ['holds a namesake elsewhere', OWNED, release(template({ namespace: 'other' })), 'unused'],
  ['has a pool of its name', OWNED, release(deployment({ name: 'w', ref: 'x' })), 'unused'],
  ['refers to it', {}, release(deployment()), 'in-release'],
  ['made it in an expired Job', {}, release(stream(job('', mounting()), configMap({ a: template() }))), 'in-release'],
  ['is rolling back', OWNED, release('', 'pending-rollback'), 'release-unsettled'],
  ['was uninstalled', OWNED, release('', 'uninstalled'), 'release-unsettled'],
  ['is missing', OWNED, { ...release(''), name: 'other' }, 'release-unreadable'],
  ['is not YAML', OWNED, release('kind: TalosConfigTemplate\nspec: [\n'), 'release-unreadable'],
  ['may have made it, and failed', {}, release(job('apply w-123abc'), 'failed'), 'release-unsettled'],
  ['may have made it, and is unreadable', {}, { ...release(''), manifests: undefined }, 'release-unreadable'],
  ['is unrelated, and failed', {}, release('a: b', 'failed'), 'unused'],
])('a release that %s', (_, metadata, stored, expected) => {
  expect(codes(surveyOf([managed('w', metadata)], [], [stored]))).toEqual([expected]);
});

test('marks and other templates keep a template, and the label makes none of a pool', () => {
  const templates = [
    managed('a', { annotations: { 'talos-hash/skip': 'true' } }),
    managed('b', { deletionTimestamp: '2026-01-01T00:00:00Z' }),
    managed('c'),
    managed('d', { spec: { ref: { kind: 'TalosConfigTemplate', name: 'c' } } }),
  ];
  expect(codes(surveyOf(templates))).toEqual(['skipped', 'terminating', 'referenced', 'unused']);
  expect([managed('a'), managed('a', { kind: 'MachineSet' })].map(isManagedTemplate)).toEqual([true, false]);
});

test('--min-age keeps the young, and those of unknown age', () => {
  const ages = [59, 60, -5].map((minutes) => managed(`m${minutes}`, { minutes }));
  expect(going([...ages, managed('x', { creationTimestamp: null })], { minAgeSeconds: 3600 })).toEqual(['m60']);
});

test('--keep-last counts the unused of one kind and source name, a hand-made hash aside', () => {
  const from = (source, minutes, more) =>
    managed(`t${minutes}`, { minutes, annotations: { 'talos-hash/source-name': source }, ...more });
  const templates = [
    ...[from('w-0a1b2c', 4), from('w', 1), from('w-12345678', 2), from('w', 3), managed('w-9f8e7d')],
    ...[from('w-facade', 5), from('w-a100', 6), from('w', 7, { namespace: 'o' }), from('w', 8, { kind: 'XTemplate' })],
  ];
  expect(going(templates, { keepLast: 2 }, [consumer({ configRef: { name: 't1' } })])).toEqual(['t4', 'w-9f8e7d']);
});

describe('a long sweep', () => {
  const templates = [managed('a'), managed('b')];
  async function actions(third, restore) {
    let now = NOW;
    const surveys = [() => surveyOf(templates), () => surveyOf(templates), third];
    const removed = [];
    const access = {
      listInventory: async () => (surveys.shift() ?? third)(),
      restore,
      say() {},
      now: () => now,
      async remove({ name }) {
        removed.push(name);
        now += RECHECK_AFTER_MS + 1;
        return 'deleted';
      },
    };
    const result = await deleteUnused(access, EAGER, true);
    return [removed, result.templates.map(({ action }) => action), result.error];
  }

  test('checks again once its check is old', async () => {
    const used = () => surveyOf([templates[1]], [consumer({ configRef: { name: 'b' } })]);
    expect(await actions(used)).toEqual([['a'], ['deleted', 'keep'], null]);
  });

  test('says so when it cannot restore what is in use again', async () => {
    const used = () => surveyOf([templates[1]], [consumer({ configRef: { name: 'a' } })]);
    expect(await actions(used, () => Promise.reject(new UsageError('forbidden')))).toEqual([
      ['a'],
      ['deleted', 'keep'],
      expect.stringMatching(/n\/a is in use again, and could not be restored.*forbidden/),
    ]);
  });

  test.each([
    ['fails', () => Promise.reject(new UsageError('forbidden'))],
    ['sees less', () => ({ ...surveyOf(templates), sawAllNamespaces: false })],
  ])('stops when that check %s, and says what it has deleted', async (_, third) => {
    expect(await actions(third)).toEqual([['a'], ['deleted', 'keep'], expect.stringContaining('forbidden')]);
  });
});
