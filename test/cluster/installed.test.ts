// A plan goes by what is installed in the cluster: its CRDs' schemas, and its update extensions.
import { setIn } from '../../src/lib/json.js';
import { describeCluster } from '../support/cluster.js';
import { controlPlaneOf } from '../support/control-planes.js';
import { smallCrd } from '../support/crds.js';
import { cluster as clusterWith, healthCheck, workers } from '../support/pools.js';
import { succeed } from '../support/programs.js';
import { releaseIn } from '../support/upgrade.js';

const SPEC_SCHEMA = ['spec', 'versions', 0, 'schema', 'openAPIV3Schema', 'properties', 'spec'];
const OPEN = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
const TEXT = { type: 'string' };
const closed = (properties) => ({ type: 'object', properties });

const CRDS = [
  setIn(
    smallCrd('controlplane.cluster.x-k8s.io', 'v1beta1', 'KThreesControlPlane'),
    SPEC_SCHEMA,
    closed({
      replicas: { type: 'integer' },
      version: TEXT,
      machineTemplate: OPEN,
      kthreesConfigSpec: closed({ a: TEXT }),
    }),
  ),
  setIn(smallCrd('runtime.cluster.x-k8s.io', 'v1beta2', 'ExtensionConfig'), ['spec', 'scope'], 'Cluster'),
];
const PLAN = ['--dry-run=server'];
const effectsIn = ({ pools }) => Object.fromEntries(pools.map(({ name, effects }) => [name, effects]));

describeCluster('a plan', { programs: ['helm3', 'helm4'] }, (cluster) => {
  beforeAll(() => cluster.installCrds(CRDS));

  test("does not believe a field that the cluster's CRD lacks, and does believe one that it has", () => {
    const { write, plain, upgrade } = releaseIn(cluster.namespace(), 'helm3');
    const planOf = (kthreesConfigSpec) => {
      write(controlPlaneOf('KThreesControlPlane', { kthreesConfigSpec }));
      return upgrade(PLAN);
    };
    write(controlPlaneOf('KThreesControlPlane', { kthreesConfigSpec: { a: '1' } }));
    succeed(plain());
    expect(planOf({ a: '1', aa: '1' })).toMatchObject({
      pools: [{ effects: [] }],
      findings: [{ code: 'unknown-field', severity: 'warning', path: 'spec.kthreesConfigSpec.aa' }],
    });
    expect(planOf({ a: '2' })).toMatchObject({ pools: [{ effects: ['replace'] }], findings: [] });
  });

  test.each(['helm3', 'helm4'])(
    'shows what changes running and later machines, and other objects, under %s',
    (helm) => {
      const { write, plain, upgrade } = releaseIn(cluster.namespace(), helm);
      const chart = ({ seconds, host = '192.0.2.1', tier = 'a', value = 'a' } = {}) =>
        write(
          clusterWith({ controlPlaneEndpoint: { host, port: 6443 } }),
          workers('a', { drainSeconds: 90 }),
          workers('b', { labels: { tier } }),
          healthCheck('h', { pool: 'a' }, { seconds }),
          { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'm' }, data: { value } },
        );
      chart();
      succeed(plain());
      const same = upgrade(PLAN);
      expect([effectsIn(same), same.objects]).toEqual([{ a: [], b: [] }, []]);

      chart({ seconds: 5, host: '192.0.2.2', tier: 'b', value: 'b' });
      const changed = upgrade([...PLAN, '--fail-on=update']);
      expect(effectsIn(changed)).toEqual({ a: ['update', 'unapplied'], b: ['update', 'unapplied'] });
      expect(changed.objects.map(({ name, status }) => `${status} ${name}`).sort()).toEqual([
        'changed c',
        'changed h',
        'changed m',
      ]);
      expect(changed.status).toBe(3);
    },
  );

  test('says that machines may be updated in place where an extension is registered', () => {
    const site = cluster.namespace();
    const { write, plain, upgrade } = releaseIn(site, 'helm3');
    write(workers('w'));
    succeed(plain());
    write(workers('w', { disk: 'sdb' }));
    expect(upgrade(PLAN).pools[0].mayUpdateInPlace).toBeUndefined();
    succeed(
      site.apply([
        {
          apiVersion: 'runtime.cluster.x-k8s.io/v1beta2',
          kind: 'ExtensionConfig',
          metadata: { name: site.name },
          spec: { namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': site.name } } },
        },
      ]),
    );
    expect(upgrade(PLAN).pools).toMatchObject([
      { machinesLost: 2, mayUpdateInPlace: true, notes: expect.arrayContaining([expect.stringContaining('in place')]) },
    ]);
  });
});
