// The test server's policy must refuse and allow what the webhook of Sidero's bootstrap provider does.
import { describeControllers, IS_REAL } from '../../support/controllers/index.js';
import { succeed } from '../../support/programs.js';

const operation = (value) => [{ op: 'add', path: '/machine/env', value }];
const SPEC = { generateType: 'worker', strategicPatches: ['debug: true\n', 'persist: true\n'] };
const WITH_OPERATION = { ...SPEC, configPatches: operation({ a: 'b', c: 'd' }) };
const DRY_RUN = { annotations: { 'topology.cluster.x-k8s.io/dry-run': '' } };

/** The edit, whether it is allowed, the spec before and after, and new metadata. */
const EDITS = [
  ['a label', true, SPEC, SPEC, { labels: { a: 'b' } }],
  ['the order of keys', true, WITH_OPERATION, { configPatches: operation({ c: 'd', a: 'b' }), ...SPEC }],
  ['an empty text', true, SPEC, { ...SPEC, talosVersion: '', data: '' }],
  ['an empty hostname', true, { ...SPEC, hostname: {} }, { ...SPEC, hostname: { source: '' } }],
  ['a dropped empty hostname', true, { ...SPEC, hostname: {} }, SPEC],
  ['an empty list', false, SPEC, { ...SPEC, configPatches: [] }],
  ['a new field', false, SPEC, { ...SPEC, talosVersion: 'v1.12' }],
  ['an emptied field', false, { ...SPEC, talosVersion: 'v1.12' }, { ...SPEC, talosVersion: '' }],
  ['a dropped field', false, WITH_OPERATION, SPEC],
  ['a value in an operation', false, WITH_OPERATION, { ...SPEC, configPatches: operation({ a: 'b', c: '' }) }],
  ['the order of patches', false, SPEC, { ...SPEC, strategicPatches: SPEC.strategicPatches.toReversed() }],
  ['a last newline', false, SPEC, { ...SPEC, strategicPatches: ['debug: true\n', 'persist: true'] }],
  ["Cluster API's dry run", false, SPEC, { ...SPEC, generateType: 'init' }, DRY_RUN],
];

describeControllers("the bootstrap provider's webhook", { realBootstrap: true }, (rig) => {
  const refusal = (words) => expect.stringMatching(`${IS_REAL ? 'admission webhook' : 'AdmissionPolicy'}.*${words}`);
  const objectOf = (kind, spec, metadata) => ({
    apiVersion: 'bootstrap.cluster.x-k8s.io/v1alpha3',
    kind,
    metadata: { name: 'w', ...metadata },
    spec: kind === 'TalosConfig' ? spec : { template: { spec } },
  });

  describe.each(['TalosConfigTemplate', 'TalosConfig'])('in a %s', (kind) => {
    test.each(EDITS)('%s is allowed: %s', (...[, isAllowed, before, after, metadata]) => {
      const { apply } = rig.cluster.namespace();
      succeed(apply([objectOf(kind, before)]));
      const flags = metadata === DRY_RUN ? ['--dry-run=server'] : [];
      expect(apply([objectOf(kind, after, metadata)], ...flags)).toMatchObject(
        isAllowed ? { status: 0 } : { stderr: refusal(`${kind}.Spec is immutable`) },
      );
    });
  });

  test('a wrong hostname.source is refused in a TalosConfig, and not in its template', () => {
    const { apply } = rig.cluster.namespace();
    const spec = { ...SPEC, hostname: { source: 'Machinename' } };
    succeed(apply([objectOf('TalosConfigTemplate', spec)]));
    expect(apply([objectOf('TalosConfig', spec)]).stderr).toEqual(refusal('valid values are'));
  });
});
