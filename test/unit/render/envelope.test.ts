import { stringify } from 'yaml';
import { check } from '../../../src/index.js';

const template = {
  apiVersion: 'bootstrap.cluster.x-k8s.io/v1alpha3',
  kind: 'TalosConfigTemplate',
  metadata: { name: 'w' },
  spec: { template: { spec: { generateType: 'worker' } } },
};
const list = {
  apiVersion: 'config.kubernetes.io/v1',
  kind: 'ResourceList',
  functionConfig: { kind: 'ConfigMap', data: { hashLength: '10', namespace: 'tenant' } },
  items: [template],
};

test.each([
  ['block style', stringify(list)],
  ['flow style', stringify(list, { collectionStyle: 'flow' })],
  ['indented', stringify(list).replace(/^/gm, '  ')],
  ['JSON', JSON.stringify(list)],
  ['with an escape in its kind', JSON.stringify(list).replace('ResourceList', 'Resource\\u004cist')],
  ['after an empty document, with CRLF', `# none\n---\n${stringify(list)}`.replaceAll('\n', '\r\n')],
])('a ResourceList keeps its functionConfig: %s', (_, text) => {
  expect(check(text).templates).toMatchObject([
    { namespace: 'tenant', name: expect.stringMatching(/^w-[0-9a-f]{10}$/) },
  ]);
});

test('a document that only speaks of a ResourceList is not judged', () => {
  const { findings } = check(`${stringify(template)}---\nkind: ConfigMap\ndata: [ResourceList\n`);
  expect(findings.map(({ code }) => code)).not.toContain('invalid-yaml');
});
