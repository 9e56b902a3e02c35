// A plan must tell what the server or a controller has filled in from what a chart drops, however it was deployed.
import { setIn } from '../../src/lib/json.js';
import { describeCluster } from '../support/cluster.js';
import { controlPlaneOf, MANAGED } from '../support/control-planes.js';
import { releaseIn, yamlOf } from '../support/controllers/release.js';
import { smallCrd } from '../support/crds.js';
import { owned, withMetadata } from '../support/live-pools.js';
import { cluster as clusterWith, controlPlane, staticMachine } from '../support/pools.js';
import { PROGRAMS, run, succeed } from '../support/programs.js';

const GROUP = 'controlplane.cluster.x-k8s.io';
const SPEC_SCHEMA = ['spec', 'versions', 0, 'schema', 'openAPIV3Schema', 'properties', 'spec'];
const open = (properties) => ({ type: 'object', 'x-kubernetes-preserve-unknown-fields': true, properties });
const text = (byDefault) => ({ type: 'string', default: byDefault });

/** The second is of a kind that we do not know, and whose name does not end in ControlPlane. */
const CRDS = [
  setIn(
    smallCrd(GROUP, 'v1beta1', 'RKE2ControlPlane'),
    SPEC_SCHEMA,
    open({ agentConfig: { ...open({ format: text('cloud-config') }), default: {} } }),
  ),
  setIn(
    smallCrd(GROUP, 'v1beta1', 'CloudMaster'),
    SPEC_SCHEMA,
    open({ tier: text('free'), logging: open({ level: text('info') }) }),
  ),
];

const named = (name, object) => ({ ...object, metadata: { name } });
const variable = (name) => ({ name, value: 'a' });

/** Each setting of `false` drops a field. */
function chart({ commands = true, labels = true, audit = true, disk = true } = {}) {
  const rke2 = {
    preRKE2Commands: commands ? ['a'] : undefined,
    agentConfig: { nodeName: 'a', nodeLabels: labels ? ['a=b'] : undefined },
  };
  const cloud = { ...MANAGED, region: 'a', logging: { api: true, audit: audit || undefined } };
  const topology = {
    class: 'k',
    version: 'v1.34.1',
    variables: [variable('zone'), ...(disk ? [variable('disk')] : [])],
  };
  return [
    named('rke2', controlPlaneOf('RKE2ControlPlane', rke2)),
    named('cloud', controlPlaneOf('CloudMaster', cloud)),
    named('topology', clusterWith({ topology, controlPlaneRef: undefined })),
  ].map((object) => JSON.parse(JSON.stringify(object)));
}

const FILLED_IN = [
  ['rke2controlplane/rke2', { serverConfig: { cni: 'canal' }, newField: 1 }],
  // More than the chart wrote, so that the controller does not pass for the deployer by its size.
  [
    'cloudmaster/cloud',
    Object.fromEntries(
      ['endpoint', 'identity', 'network', 'subnets', 'addons', 'oidc'].map((key) => [key, { id: 'a' }]),
    ),
  ],
  ['cluster.cluster.x-k8s.io/topology', { controlPlaneEndpoint: { host: 'a', port: 6443 } }],
];

describeCluster('the fields of a live pool', { programs: ['helm3', 'helm4'] }, (cluster) => {
  beforeAll(() => cluster.installCrds(CRDS));

  const withHelm = (site, version) => {
    const { helm, chart: folderOf } = releaseIn(site, version);
    succeed(helm.hashed('install', 'r', folderOf(chart())));
  };
  const withKubectl = (site, ...flags) =>
    succeed(run(PROGRAMS.kubectl, ['apply', '--filename=-', ...flags], { env: site.env, input: yamlOf(chart()) }));

  test.each([
    ['Helm 3', (site) => withHelm(site, 'helm3')],
    ['Helm 4', (site) => withHelm(site, 'helm4')],
    ['a server-side apply', (site) => withKubectl(site, '--server-side', '--field-manager=kustomize-controller')],
    ['a client-side apply', (site) => withKubectl(site, '--field-manager=argocd-controller')],
  ])('change only when the chart changes them, after %s', (_, deploy) => {
    const site = cluster.namespace();
    deploy(site);
    for (const [object, spec] of FILLED_IN)
      succeed(
        site.kubectl('patch', object, '--type=merge', '--field-manager=manager', `--patch=${JSON.stringify({ spec })}`),
      );
    const { plan } = releaseIn(site, 'helm3');
    const changed = (settings) =>
      plan(chart(settings))
        .pools.filter(({ effects }) => effects.length > 0)
        .map(({ name, machinesLost, causes }) => [name, machinesLost, ...causes.map(({ field }) => field)]);

    expect(changed()).toEqual([]);
    expect(changed({ commands: false, labels: false, audit: false, disk: false })).toEqual([
      ['rke2', 3, 'agentConfig.nodeLabels[0]', 'preRKE2Commands[0]'],
      ['cloud', null, 'logging.audit'],
      ['topology', null, 'variables.disk'],
    ]);
  });
});

describeCluster('a TalosControlPlane under OnDelete', { programs: ['helm3'] }, (cluster) => {
  beforeAll(() => cluster.installCrds([smallCrd('bootstrap.cluster.x-k8s.io', 'v1alpha3', 'TalosConfig')]));

  test('has an old machine, and status says so if it may not see that', async () => {
    const site = cluster.namespace();
    const [config, , machine] = staticMachine('m');
    const plane = controlPlane('cp', { replicas: 1, rolloutStrategy: { type: 'OnDelete' } });
    const rbac = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { name: 'reader' } };
    const rules = [
      { apiGroups: ['cluster.x-k8s.io', GROUP, 'infrastructure.cluster.x-k8s.io'], resources: ['*'], verbs: ['list'] },
    ];
    const account = [
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata: rbac.metadata },
      { ...rbac, kind: 'Role', rules },
      {
        ...rbac,
        kind: 'RoleBinding',
        roleRef: { kind: 'Role', name: 'reader' },
        subjects: [{ kind: 'ServiceAccount', name: 'reader' }],
      },
    ];
    succeed(site.apply([...plane, config, withMetadata(machine, owned('TalosControlPlane', 'cp')), ...account]));

    expect(releaseIn(site, 'helm3').status().pools).toMatchObject([{ held: 'on-delete', machines: { old: 1 } }]);
    const limited = releaseIn(await site.as('reader'), 'helm3').status();
    expect(limited.pools).toMatchObject([{ machines: { old: 0 } }]);
    expect(limited.stderr).toContain('may have old machines that are counted as new');
  });
});
