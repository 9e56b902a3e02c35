// What a live pool differs in from a render, where webhooks and conversions have been at work. No test server runs those.
import { poolReader } from '../../../src/capi/read.js';
import { liveResource } from '../../../src/lib/kube/resource.js';
import { placeholder } from '../../../src/lib/placeholder.js';
import { differenceOf } from '../../../src/release/effects/difference.js';
import { causeOf } from '../../../src/release/effects/fields.js';
import { asWritten } from '../../../src/release/effects/written.js';
import { at, controlPlaneOf } from '../../support/control-planes.js';

const poolOf = (object) => object && poolReader([])(liveResource(object))[0];

function changedFields(live, deployed, rendered) {
  const [before, after] = [asWritten(poolOf(live), poolOf(rendered), poolOf(deployed)), poolOf(rendered)];
  const { changes, uncertain } = differenceOf(before, after, () => []);
  return [...changes, ...uncertain].map(({ change }) => change.path.join('.'));
}

const API_SERVER = 'kubeadmConfigSpec.clusterConfiguration.apiServer';

/** [what happened, kind, the chart's v1beta1 spec, the live v1beta2 spec] */
test.each([
  ['a webhook left out a zero value', 'RKE2ControlPlane', { agentConfig: { airGapped: false }, files: [] }, {}],
  [
    'a webhook filled in defaults',
    'KThreesControlPlane',
    {},
    at('kthreesConfigSpec.serverConfig', { cloudProviderName: 'external', disableCloudController: true }),
  ],
  [
    'arguments became a list',
    'KubeadmControlPlane',
    at(`${API_SERVER}.extraArgs.v`, '2'),
    at(`${API_SERVER}.extraArgs`, [{ name: 'v', value: '2' }]),
  ],
  [
    'commands were renamed',
    'K0sControlPlane',
    at('k0sConfigSpec.preStartCommands', ['a']),
    at('k0sConfigSpec.preK0sCommands', ['a']),
  ],
  ['a field that we do not know has moved', 'OtherControlPlane', { drainTimeout: '1m' }, { drainTimeoutSeconds: 60 }],
  ['the server dropped a field', 'TalosControlPlane', { misspelt: 1 }, {}],
  [
    'a controller filled in blanks',
    'OtherControlPlane',
    { endpoint: { host: '', port: 0 } },
    { endpoint: { host: 'a', port: 443 } },
  ],
])('an unchanged chart changes nothing where %s', (_, kind, written, live) => {
  const chart = controlPlaneOf(kind, written);
  expect(changedFields(controlPlaneOf(kind, live, 'v1beta2'), chart, chart)).toEqual([]);
});

test.each([
  [
    'KubeadmControlPlane',
    at(`${API_SERVER}.extraArgs`, { a: '1', v: '2' }),
    at(`${API_SERVER}.extraArgs`, [
      { name: 'a', value: '1' },
      { name: 'v', value: '2' },
    ]),
    at(`${API_SERVER}.extraArgs.a`, '1'),
    `${API_SERVER}.extraArgs.v`,
  ],
  ['OtherControlPlane', { drainTimeout: '1m' }, { drainTimeoutSeconds: 60 }, {}, 'drainTimeout'],
  [
    'RKE2ControlPlane',
    { files: [{ path: '/a', owner: 'b' }] },
    { files: [{ path: '/a', owner: 'b' }] },
    { files: [{ path: '/a' }] },
    'files.0.owner',
  ],
  ['RKE2ControlPlane', {}, {}, { gzipUserData: false }, 'gzipUserData'],
])('a %s that was deployed with %j changes', (kind, written, live, rendered, field) => {
  const objects = [
    controlPlaneOf(kind, live, 'v1beta2'),
    controlPlaneOf(kind, written),
    controlPlaneOf(kind, rendered),
  ];
  expect(changedFields(...objects)).toEqual([field]);
});

test('a live value is redacted where a script fills in a field that we do not know', () => {
  const [live, rendered] = ['hunter2', placeholder('JOIN')].map((join) =>
    poolOf(controlPlaneOf('OtherControlPlane', { join })),
  );
  const { uncertain } = differenceOf(asWritten(live, rendered, undefined), rendered, () => []);
  expect(uncertain.map(({ change }) => causeOf(change).before)).toEqual(['(redacted)']);
});

describe('managedFields', () => {
  const applied = (kind, spec, fields) => ({
    ...controlPlaneOf(kind, spec, 'v1beta2'),
    metadata: {
      name: 'cp',
      managedFields: [
        {
          manager: 'helm',
          operation: 'Apply',
          apiVersion: controlPlaneOf(kind).apiVersion,
          fieldsV1: { 'f:spec': fields },
        },
      ],
    },
  });

  test('show a dropped field that was written under an older path', () => {
    const live = applied('K0sControlPlane', at('k0sConfigSpec.preK0sCommands', ['a']), {
      'f:k0sConfigSpec': { 'f:preStartCommands': {} },
    });
    expect(changedFields(live, undefined, controlPlaneOf('K0sControlPlane'))).toEqual([
      'k0sConfigSpec.preK0sCommands.0',
    ]);
  });

  test('do not make a default inside a list pass for a dropped field', () => {
    const withVariable = (fileKeyRef) => at(`${API_SERVER}.extraEnvs`, [{ name: 'a', valueFrom: { fileKeyRef } }]);
    const fields = at(`f:${API_SERVER.replaceAll('.', '.f:')}.f:extraEnvs`, {});
    const live = applied('KubeadmControlPlane', withVariable({ key: 'a', optional: false }), fields);
    expect(changedFields(live, undefined, controlPlaneOf('KubeadmControlPlane', withVariable({ key: 'a' })))).toEqual(
      [],
    );
  });

  test('show a field that a failed upgrade left, and that the deployed manifest lacks', () => {
    const chart = controlPlaneOf('RKE2ControlPlane');
    const live = applied('RKE2ControlPlane', { preRKE2Commands: ['a'] }, { 'f:preRKE2Commands': {} });
    expect(changedFields(live, chart, chart)).toEqual(['preRKE2Commands.0']);
  });
});
