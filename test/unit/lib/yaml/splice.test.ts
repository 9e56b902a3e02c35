import {
  attempt,
  configRefs,
  deployment,
  GROUP,
  HASH,
  objectsOf,
  rendered,
  stream,
  template,
} from '../../../support/streams.js';

const NEW = `w-${HASH}`;
const HEAD = `apiVersion: ${GROUP}/v1alpha3\nkind: TalosConfigTemplate\n`;
const SPEC = 'spec: {template: {spec: {generateType: worker, talosVersion: v1.11}}}\n';
const CLEAN = stream(template(), deployment());
const expected = () => rendered(CLEAN).objects;

test('block style is edited in place, and every other byte stays', () => {
  const input = `# top\n${HEAD}metadata:\n    name:   'w'   # why\n    labels:\n        a: b\n    # after\n\n${SPEC}`;
  const { text, templates } = rendered(input);
  expect(text).toBe(
    `# top\n${HEAD}metadata:\n    name:   '${NEW}'   # why\n    labels:\n        a: b\n        talos-hash/managed: "true"\n` +
      `    annotations:\n      talos-hash/source-name: w\n      talos-hash/digest: "v1:${templates[0].digest}"\n` +
      `      helm.sh/resource-policy: keep\n    # after\n\n${SPEC}`,
  );
});

test.each([
  'metadata: {name: w}\n',
  'metadata: {name: w, }\n',
  'metadata: {"name": "w", annotations: {}, labels: null}\n',
  'metadata: {name: w, labels}\n',
  'metadata:\n  name: w\n  annotations:\n  labels: # none\n',
  'metadata:\n  name: w\n  labels: {}# none\n',
  'metadata:\n  annotations: ~\n  name: >-\n    w\n',
  'metadata:\n  name: |- # c\n    w\n',
  'metadata:\n  name: !!str w\n',
  'metadata:\n  name: other\n  name: w\n',
  'metadata:\n  ? name\n  : w\n',
  'metadata:\n  <<: {name: w}\n',
  'metadata: {\nname: "w"#c\n}\n',
])('metadata written as %j', (metadata) => {
  expect(rendered(HEAD + metadata + SPEC).objects).toEqual([expected()[0]]);
  expect(rendered((HEAD + SPEC + metadata).trimEnd()).objects).toEqual([expected()[0]]);
});

test('JSON stays JSON', () => {
  for (const indent of [0, 2, '\t']) {
    const list = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objectsOf(CLEAN) }, null, indent);
    expect(JSON.parse(rendered(list).text).items).toEqual(expected());
  }
});

describe('a List', () => {
  const required = 'apiVersion: talos-hash/v1\nkind: Required\n';
  const listOf = (...items) =>
    `apiVersion: v1\nkind: List\nitems:\n${items.map((item) => `- ${item.replace(/\n(?=.)/g, '\n  ')}`).join('')}`;

  test('has its items renamed and a Required item dropped', () => {
    expect(rendered(listOf(required, template(), required, deployment(), required)).objects[0].items).toEqual(
      expected(),
    );
  });

  test('may be left empty', () => {
    expect(rendered(listOf(required)).objects[0].items).toEqual([]);
  });
});

describe('a name shared through an anchor', () => {
  const withTemplate = (spec) => rendered(stream(template(), `kind: Unheard\n${spec}`)).objects[1];

  test('stays where it is defined when a reference borrows it', () => {
    expect(withTemplate('a: &n w\nref: {kind: TalosConfigTemplate, name: *n}\nb: *n\n')).toMatchObject({
      a: 'w',
      ref: { name: NEW },
      b: 'w',
    });
  });

  test('stays where it is borrowed when a reference defines it', () => {
    const object = withTemplate('ref: {kind: TalosConfigTemplate, name: &n w}\nb: [*n]\nc: {*n : 1}\n');
    expect(object).toMatchObject({ ref: { name: NEW }, b: ['w'], c: { w: 1 } });
  });

  test('moves in every use of a whole reference, which stays an alias', () => {
    const { text } = rendered(stream(template(), 'a: &r {kind: TalosConfigTemplate, name: w}\nb: *r\n'));
    expect(text).toContain(`a: &r {kind: TalosConfigTemplate, name: ${NEW}}\nb: *r\n`);
  });

  test('stays in a merge that makes it another kind', () => {
    const object = withTemplate(
      'a: &r\n  kind: TalosConfigTemplate\n  name: w\nb:\n  <<: *r\n  kind: MetalMachineTemplate\n',
    );
    expect([object.a.name, object.b.name]).toEqual([NEW, 'w']);
  });

  test('moves in a merge that makes it a reference', () => {
    const object = withTemplate(
      'a: &r\n  kind: MetalMachineTemplate\n  name: w\nb:\n  <<: *r\n  kind: TalosConfigTemplate\n',
    );
    expect([object.a.name, object.b.name]).toEqual(['w', NEW]);
  });

  test('and labels shared with the spec leave the spec as it was hashed', () => {
    const { objects } = rendered(
      `${HEAD}metadata:\n  name: &n w\n  labels: &l\n    pool: *n\nspec:\n  template:\n    metadata:\n      labels: *l\n`,
    );
    expect(objects[0].spec).toEqual({ template: { metadata: { labels: { pool: 'w' } } } });
    expect(objects[0].metadata.labels).toEqual({ pool: 'w', 'talos-hash/managed': 'true' });
  });
});

test.each([
  ['|-\n  debug: true\n', '|\n          debug: true\n'],
  ['|+ # c\n  debug: true\n\n\n', '| # c\n          debug: true\n\n\n'],
  ['>-\n  debug: true\n', '"debug: true\\n"\n'],
  ['>\n  machine:\n    type: worker\n', '"machine:\\n  type: worker\\n"\n'],
  ["'debug: true'\n", '"debug: true\\n"\n'],
  ['""\n', '""\n'],
])('the patch %j is written as it was hashed', (before, after) => {
  const { text } = rendered(template({ spec: `strategicPatches:\n  - ${before.replace(/\n(?=.)/g, '\n  ')}` }));
  expect(text.slice(text.indexOf('        - '))).toBe(`        - ${after}`);
});

test.each([
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['a BOM', (text) => `\uFEFF${text}`],
  ['a BOM on every document', (text) => text.replaceAll('---\n', '---\n\uFEFF')],
  ['a BOM on every marker', (text) => text.replaceAll('---\n', '\uFEFF---\n')],
  ['comments on markers', (text) => text.replaceAll('---\n', '--- # next\n')],
  ['end markers', (text) => text.replaceAll('---\n', '...\n')],
  ['directives', (text) => text.replaceAll('---\n', '%YAML 1.1\n# c\n---\n')],
  ['empty documents', (text) => text.replaceAll('---\n', '---\n---\n# c\n\n---\n')],
  ['trailing spaces', (text) => text.replaceAll('---\n', '---  \n')],
])('a file with %s reads like a clean one, and keeps its form', (_, restyle) => {
  const clean = stream(
    template({ spec: 'strategicPatches:\n  - |-\n    machine:\n\n      type: worker\n' }),
    deployment(),
  );
  expect(rendered(restyle(clean)).text).toBe(restyle(rendered(clean).text));
});

test('lone CRs are line breaks', () => {
  expect(rendered(CLEAN.replaceAll('\n', '\r')).objects).toEqual(expected());
});

test('a quoted scalar and a flow list may go on in any column, as Helm allows', () => {
  const loose = deployment().replace('spec:\n', 'spec:\n  a: "one\ntwo"\n  b: [\nx,\n]\n');
  const { objects } = rendered(stream(template(), loose));
  expect(objects[1].spec).toMatchObject({ a: 'one two', b: ['x'] });
  expect(configRefs(objects)).toEqual([NEW]);
});

test.each(['', '\n', '# only a comment', 'a: [unclosed\n---\n{{ not yaml\r\n', '- a list\n---\nscalar'])(
  'a stream with nothing of ours passes through: %j',
  (input) => expect(attempt(input).text).toBe(input),
);
