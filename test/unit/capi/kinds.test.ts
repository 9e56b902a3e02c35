// What diff says of a change to each kind. The expectations come from the providers' source, as each kind's file cites it.
import { diff } from '../../../src/index.js';
import { NO_PAINT } from '../../../src/lib/format.js';
import { setIn } from '../../../src/lib/json.js';
import { formatDiff } from '../../../src/release/report/text.js';
import { at, controlPlaneOf, MANAGED } from '../../support/control-planes.js';
import {
  cluster,
  controlPlane,
  machinePool,
  reference,
  staticMachine,
  streamOf,
  workers,
} from '../../support/pools.js';

const ROLLS = { effects: ['replace'], machinesLost: 3, uncertain: undefined };
const MAY_ROLL = { effects: ['replace'], machinesLost: null, uncertain: true };
const KEEPS = { effects: [], machinesLost: 0, uncertain: undefined };
const [UPDATES, UNAPPLIED] = ['update', 'unapplied'].map((effect) => ({ ...KEEPS, effects: [effect] }));
const PAST = '2020-01-01T00:00:00Z';

const compare = (before, after) => diff(streamOf(before), streamOf(after));
const outcome = ({ effects, machinesLost, uncertain }) => ({ effects, machinesLost, uncertain });
const outcomes = (before, after) => compare(before, after).pools.map(outcome);
const change = (kind, before, after) => compare(controlPlaneOf(kind, before), controlPlaneOf(kind, after)).pools[0];
/** The same objects, with a field set in the spec of the last one. */
const withField = (objects, path, value) => [
  ...objects.slice(0, -1),
  setIn(objects.at(-1), ['spec', ...path.split('.')], value),
];

const [KUBEADM, RKE2, K3S, K0S] = ['Kubeadm', 'RKE2', 'KThrees', 'K0s'].map((name) => `${name}ControlPlane`);
const CLUSTER_CONFIG = 'kubeadmConfigSpec.clusterConfiguration';

test.each([
  [RKE2, 'preRKE2Commands', ROLLS],
  [RKE2, 'postRKE2Commands', ROLLS],
  [RKE2, 'files', ROLLS],
  [RKE2, 'privateRegistriesConfig.mirrors', ROLLS],
  [RKE2, 'serverConfig.tlsSan', ROLLS],
  [RKE2, 'agentConfig.nodeLabels', ROLLS],
  [RKE2, 'registrationAddress', UNAPPLIED],
  [RKE2, 'remediationStrategy.retryPeriod', KEEPS],
  [K3S, 'kthreesConfigSpec.preK3sCommands', ROLLS],
  [K3S, 'kthreesConfigSpec.serverConfig.tlsSan', ROLLS],
  [K3S, 'kthreesConfigSpec.version', KEEPS],
  [K0S, 'k0sConfigSpec.args', ROLLS],
  [K0S, 'k0sConfigSpec.preStartCommands', ROLLS],
  [K0S, 'k0sConfigSpec.k0s.spec.extensions', UPDATES],
  [K0S, 'k0sConfigSpec.k0s.spec.api.sans', MAY_ROLL],
  [KUBEADM, 'kubeadmConfigSpec.preKubeadmCommands', ROLLS],
  [KUBEADM, `${CLUSTER_CONFIG}.etcd.local.imageTag`, ROLLS],
  [KUBEADM, `${CLUSTER_CONFIG}.dns.imageTag`, UPDATES],
  [KUBEADM, 'kubeadmConfigSpec.joinConfiguration.discovery.tlsBootstrapToken', UNAPPLIED],
  [KUBEADM, 'kubeadmConfigSpec.initConfiguration.skipPhases', MAY_ROLL],
  [KUBEADM, 'rolloutBefore.certificatesExpiryDays', MAY_ROLL],
  ...[KUBEADM, RKE2, K3S, K0S, 'TalosControlPlane'].map((kind) => [kind, 'newField', MAY_ROLL]),
])('%s with another %s', (kind, path, expected) => {
  for (const [before, after] of [
    [at(path, 'a'), at(path, 'b')],
    [{}, at(path, 'b')],
    [at(path, 'a'), {}],
  ]) {
    const pool = change(kind, before, after);
    expect(outcome(pool)).toEqual(expected);
    expect(pool.causes.map(({ field }) => field)).toEqual(expected === KEEPS ? [] : [path]);
    const says = expected === MAY_ROLL ? `${path} in this ${kind}` : path;
    expect(pool.notes).toEqual([ROLLS, KEEPS].includes(expected) ? [] : [expect.stringContaining(says)]);
  }
});

describe("a K0sControlPlane's version", () => {
  const NEXT = { version: 'v1.34.2' };

  test.each([
    [{}, NEXT, UPDATES],
    [{ updateStrategy: 'Recreate' }, { ...NEXT, updateStrategy: 'InPlace' }, UPDATES],
    [{}, { updateStrategy: 'Recreate' }, KEEPS],
    [{}, { ...NEXT, updateStrategy: 'Recreate' }, ROLLS],
    [{}, { ...NEXT, updateStrategy: 'RecreateDeleteFirst' }, ROLLS],
    [{}, { ...NEXT, k0sConfigSpec: { args: ['--debug'] } }, { ...ROLLS, effects: ['replace', 'update'] }],
  ])('from %j to %j', (before, after, expected) => {
    expect(outcome(change(K0S, before, after))).toEqual(expected);
  });

  test('is said to be updated in place', () => {
    expect(change(K0S, {}, NEXT)).toMatchObject({
      causes: [{ field: 'version', before: 'v1.34.1', after: 'v1.34.2' }],
      notes: [expect.stringContaining('updates version on the running machines')],
    });
  });
});

describe('a setting counts only for a kind that has it', () => {
  test.each([
    ['TalosControlPlane', 'rolloutAfter', KEEPS, []],
    [KUBEADM, 'rolloutAfter', MAY_ROLL, ['hold']],
    [K3S, 'upgradeAfter', MAY_ROLL, ['hold']],
  ])('%s with %s', (kind, field, whenPast, whenToCome) => {
    expect(outcome(change(kind, {}, { [field]: PAST }))).toEqual(whenPast);
    expect(change(kind, {}, { [field]: '2099-01-01T00:00:00Z' }).effects).toEqual(whenToCome);
  });

  test('spec.paused and OnDelete hold no roll of a kind that lacks them', () => {
    const paused = (disk) => controlPlane('cp', { disk, paused: true });
    const onDelete = (version) => controlPlaneOf(K3S, { version, rolloutStrategy: { type: 'OnDelete' } });
    expect(outcomes(paused('sda'), paused('sdb'))).toEqual([ROLLS]);
    expect(outcomes(onDelete('v1.34.1'), onDelete('v1.34.2'))).toEqual([ROLLS]);
  });
});

describe('a field on no list', () => {
  test.each([
    ['MachineDeployment', workers('w'), 'template.spec.newField'],
    ['MachineDeployment', workers('w'), 'template.spec.bootstrap.newField'],
    ['MachineDeployment', workers('w', { layout: 'v1beta2' }), 'rollout.newField'],
    ['MachineSet', workers('w', { kind: 'MachineSet' }), 'newField'],
    ['MachinePool', machinePool('w'), 'newField'],
    ['Machine', staticMachine('w'), 'newField'],
    ['Cluster', [cluster({ topology: { class: 'k' } })], 'topology.controlPlane.newField'],
    ['ClusterClass', [{ ...cluster(), kind: 'ClusterClass', spec: {} }], 'controlPlane.newField'],
  ])('may roll a %s', (kind, objects, path) => {
    const { pools } = compare(objects, withField(objects, path, 1));
    expect(pools).toMatchObject([{ kind, ...MAY_ROLL, causes: [{ after: 1 }], notes: [expect.any(String)] }]);
  });

  test('waits under a pause, and adds no doubt to a roll of every machine', () => {
    const after = (settings) => withField(workers('w', { replicas: 3, ...settings }), 'newField', 1);
    expect(outcomes(workers('w', { replicas: 3 }), after({ paused: true }))).toEqual([{ ...KEEPS, effects: ['hold'] }]);
    expect(outcomes(workers('w', { replicas: 3 }), after({ disk: 'sdb' }))).toEqual([ROLLS]);
  });
});

describe('a control plane of an unknown kind', () => {
  test.each([
    ['OtherControlPlane', {}, { version: 'v1.34.2' }, 'version'],
    ['OtherControlPlane', {}, { config: { a: 1 } }, 'config.a'],
    [
      'OtherControlPlane',
      {},
      { machineTemplate: { infrastructureRef: reference('MetalMachineTemplate', 'b') } },
      'infrastructureRef',
    ],
    ['OtherControlPlane', { rolloutStrategy: { type: 'OnDelete' } }, { version: 'v1.34.2' }, 'version'],
    ['AWSManagedControlPlane', MANAGED, { version: 'v1.35.0' }, 'version'],
    ['EtcdMasters', MANAGED, { size: 'large' }, 'size'],
  ])('%s %j may roll with %j', (kind, common, edit, field) => {
    expect(outcome(change(kind, common, common))).toEqual(KEEPS);
    expect(change(kind, common, { ...common, ...edit })).toMatchObject({
      ...MAY_ROLL,
      controlPlane: true,
      causes: [{ field }],
      notes: [expect.stringContaining('the controller of this kind')],
    });
  });

  test('still shrinks, and loses an unknown number of machines when a managed one is removed', () => {
    const result = compare(controlPlaneOf('OtherControlPlane'), controlPlaneOf('OtherControlPlane', { replicas: 1 }));
    expect(result.pools.map(outcome)).toEqual([{ ...MAY_ROLL, effects: ['replace', 'scale-down'] }]);
    expect(formatDiff(result, NO_PAINT).match(/replicas: 3 → 1/g)).toHaveLength(1);
    const removed = compare([workers('w'), controlPlaneOf('AWSManagedControlPlane', MANAGED)], workers('w'));
    expect(removed.pools[1]).toMatchObject({ effects: ['remove'], machinesLost: null });
  });

  test.each(['KamajiControlPlane', 'K0smotronControlPlane', 'OtherControlPlaneTemplate'])('%s is none', (kind) => {
    expect(outcomes(controlPlaneOf(kind), controlPlaneOf(kind, { version: 'v1.35.0', replicas: 1 }))).toEqual([]);
  });
});

describe('moving from v1beta1 to v1beta2', () => {
  const kubeadm = (clusterConfiguration, more) => ({ kubeadmConfigSpec: { clusterConfiguration, ...more } });
  const [a, b] = ['a', 'b'].map((name) => ({ name, value: '1' }));
  const timeouts = { timeouts: { controlPlaneComponentHealthCheckSeconds: 1200 } };
  const move = (kind, before, after) => outcomes(controlPlaneOf(kind, before), controlPlaneOf(kind, after, 'v1beta2'));

  test.each([
    [
      KUBEADM,
      kubeadm(
        { clusterName: 'c', apiServer: { timeoutForControlPlane: '20m', extraArgs: { b: '1', a: '1' } } },
        { format: 'cloud-config' },
      ),
      kubeadm({ apiServer: { extraArgs: [a, b] } }, { initConfiguration: timeouts, joinConfiguration: timeouts }),
    ],
    [KUBEADM, { rolloutBefore: { certificatesExpiryDays: 9 } }, at('rollout.before.certificatesExpiryDays', 9)],
    [
      RKE2,
      { infrastructureRef: reference('MetalMachineTemplate', 'cp'), nodeDrainTimeout: '2m' },
      {
        machineTemplate: {
          spec: {
            infrastructureRef: reference('MetalMachineTemplate', 'cp', 'v1beta2'),
            deletion: { nodeDrainTimeoutSeconds: 120 },
          },
        },
      },
    ],
    [K3S, { machineTemplate: undefined, infrastructureTemplate: reference('MetalMachineTemplate', 'cp') }, {}],
    [
      K3S,
      at('kthreesConfigSpec.serverConfig.disableExternalCloudProvider', true),
      at('kthreesConfigSpec.serverConfig', {
        disableExternalCloudProvider: true,
        cloudProviderName: '',
        disableCloudController: false,
      }),
    ],
    [
      K0S,
      { k0sConfigSpec: { preStartCommands: ['a'], ignition: { variant: 'fcos' } } },
      { k0sConfigSpec: { preK0sCommands: ['a'], provisioner: { type: 'ignition', ignition: { variant: 'fcos' } } } },
    ],
    ['OtherControlPlane', {}, {}],
  ])('keeps the machines of a %s with %j', (kind, before, after) => {
    expect(move(kind, before, after)).toEqual([KEEPS]);
  });

  test("rolls a KubeadmControlPlane whose arguments leave the conversion's order", () => {
    const [before, after] = [{ a: '1', b: '1' }, [b, a]].map((extraArgs) => kubeadm({ apiServer: { extraArgs } }));
    expect(move(KUBEADM, before, after)).toEqual([ROLLS]);
  });
});

describe("what a ClusterClass's patches work from", () => {
  const classWith = (spec) => ({ ...cluster(), kind: 'ClusterClass', spec });
  const fields = (before, after) => compare(before, after).pools[0].causes.map(({ field }) => field);
  const [a, b] = ['a', 'b'].map((name) => ({ name, enabledIf: 'true' }));
  const variable = (port) => ({ name: 'proxy', ...at('schema.openAPIV3Schema.properties.port.default', port) });

  test.each([
    [{ patches: [a, b] }, { patches: [b, a] }, ['patchOrder']],
    [{ patches: [a] }, { patches: [a, b] }, ['patches.b.enabledIf']],
    [{ patches: [a] }, { patches: [{ ...a, description: 'new' }] }, []],
    [{ variables: [variable(1)] }, { variables: [variable(2)] }, ['defaults["proxy.properties.port"]']],
  ])('from %j to %j', (before, after, expected) => {
    expect(fields(classWith(before), classWith(after))).toEqual(expected);
  });

  test('is the same in both API versions', () => {
    const [older, newer] = ['generateExtension', 'generatePatchesExtension'].map((key) =>
      classWith({ patches: [{ name: 'a', external: { [key]: 'x' } }] }),
    );
    expect(fields(older, { ...newer, apiVersion: 'cluster.x-k8s.io/v1beta2' })).toEqual([]);
  });

  test("includes the class's namespace", () => {
    const [before, after] = ['a', 'b'].map((classNamespace) => cluster({ topology: { class: 'k', classNamespace } }));
    expect(outcomes(before, after)).toEqual([MAY_ROLL]);
  });
});

test.each([
  [RKE2, 'files', (secret) => [{ path: '/etc/a', content: secret }]],
  [RKE2, 'preRKE2Commands', (secret) => [`login ${secret}`]],
  [RKE2, 'agentConfig.additionalUserData.config', (secret) => `users: ${secret}`],
  [RKE2, 'agentConfig.additionalUserData.data', (secret) => ({ chpasswd: secret })],
  [RKE2, 'serverConfig.kubeAPIServer.extraEnv', (secret) => ({ DB: secret })],
  [K3S, 'kthreesConfigSpec.files', (secret) => [{ path: '/etc/a', content: secret }]],
  [K3S, 'kthreesConfigSpec.postK3sCommands', (secret) => [`login ${secret}`]],
  [K3S, 'kthreesConfigSpec.serverConfig.kubeAPIServerArg', (secret) => [`oidc-client-secret=${secret}`]],
  [K3S, 'kthreesConfigSpec.agentConfig.kubeletArgs', (secret) => [`token=${secret}`]],
  [K0S, 'k0sConfigSpec.k0s.spec.storage.kine.dataSource', (secret) => `mysql://k0s:${secret}@db/k0s`],
  [KUBEADM, 'kubeadmConfigSpec.initConfiguration.bootstrapTokens', (secret) => [{ token: secret }]],
  ['OtherControlPlane', 'joinToken', (secret) => secret],
  ['OtherControlPlane', 'config.data', (secret) => `login: ${secret}`],
])("no value of a %s's %s is shown", (kind, path, valueOf) => {
  const pool = change(kind, at(path, valueOf('hunter2')), at(path, valueOf('hunter3')));
  expect(pool.causes).toMatchObject([{ before: '(redacted)', after: '(redacted)' }]);
  expect(JSON.stringify(pool)).not.toContain('hunter');
});
