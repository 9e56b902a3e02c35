import { deployment, GROUP, HASH, ofKind, refused, rendered, role, stream, template } from '../../support/streams.js';

const NEW = `w-${HASH}`;
const rule = (fields = {}) => ({
  apiGroups: [GROUP],
  resources: ['talosconfigtemplates'],
  resourceNames: ['w'],
  verbs: ['get'],
  ...fields,
});
const rulesAfter = (rules, options) =>
  ofKind(rendered(stream(template(), deployment(), role(rules)), options).objects, 'Role')[0].rules;

test.each([{}, { apiGroups: ['*'] }, { resources: ['talosconfigtemplates', 'talosconfigtemplates/status'] }])(
  'a rule about templates alone moves: %j',
  (fields) => expect(rulesAfter([rule(fields)])).toEqual([rule({ ...fields, resourceNames: [NEW] })]),
);

test.each([
  { resources: ['machinedeployments'] },
  { apiGroups: ['example.com'] },
  { apiGroups: [''], resources: ['*'] },
  { resourceNames: [] },
])('a rule that does not name the template stays: %j', (fields) =>
  expect(rulesAfter([rule(fields)])).toEqual([rule(fields)]),
);

test.each([
  [
    { apiGroups: [GROUP, 'cluster.x-k8s.io'], resources: ['talosconfigtemplates', 'machinedeployments'] },
    ['talosconfigtemplates'],
  ],
  [{ apiGroups: ['*'], resources: ['*'] }, ['talosconfigtemplates', 'talosconfigtemplates/status']],
  [{ resources: ['*/status'] }, ['talosconfigtemplates/status']],
])('a shared rule stays, and the new name gets a narrow one: %j', (fields, resources) => {
  const shared = rule({ ...fields, resourceNames: ['w', 'unrelated'] });
  expect(rulesAfter([shared])).toEqual([shared, rule({ resources, resourceNames: [NEW] })]);
});

test('a rule shared by two renamed kinds grants each new name on its own kind', () => {
  const machine =
    'apiVersion: infrastructure.cluster.x-k8s.io/v1\nkind: MetalMachineTemplate\nmetadata: {name: w}\nspec: {a: 1}\n';
  const shared = rule({ apiGroups: ['*'], resources: ['talosconfigtemplates', 'metalmachinetemplates'] });
  const { objects, names } = rendered(stream(template(), machine, role([shared])), { kinds: ['*Template'] });
  expect(objects[2].rules.slice(1).map(({ resources, resourceNames }) => [resources, resourceNames])).toEqual([
    [['talosconfigtemplates'], [names[0]]],
    [['metalmachinetemplates'], [names[1]]],
  ]);
});

describe('with namesakes in two namespaces', () => {
  const two = [template({ namespace: 'a' }), template({ namespace: 'b', version: 'v1.10' })];

  test('a ClusterRole names both', () => {
    const { objects, names } = rendered(stream(...two, role([rule()], { kind: 'ClusterRole' })), { namespace: 'a' });
    expect(objects[2].rules[0].resourceNames).toEqual(names);
  });

  test('a ClusterRole keeps a name that is also external', () => {
    const { objects } = rendered(stream(two[0], role([rule()], { kind: 'ClusterRole' })), { external: ['w'] });
    expect(objects[1].rules[0].resourceNames).toEqual(['w', NEW]);
  });

  test('a Role names the one beside it', () => {
    expect(rendered(stream(...two, role([rule()], { namespace: 'a' }))).objects[2].rules[0].resourceNames).toEqual([
      NEW,
    ]);
  });

  test('a Role in an unknown namespace is ambiguous', () => {
    expect(refused(stream(...two, role([rule()]))).codes).toContain('ambiguous-reference');
  });
});

test('a missing template is a mismatch, unless it is external', () => {
  const missing = rule({ resourceNames: ['w', 'x'] });
  expect(refused(stream(template(), deployment(), role([missing]))).findings).toMatchObject([
    { code: 'rbac-mismatch', path: 'rules[0].resourceNames[1]' },
  ]);
  expect(refused(role([missing])).codes).toEqual(['rbac-mismatch', 'rbac-mismatch']);
  expect(rulesAfter([missing], { external: ['x'] })[0].resourceNames).toEqual([NEW, 'x']);
});
