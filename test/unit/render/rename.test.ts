import { publicStreams } from '../../support/programs.js';
import {
  ALL_KINDS,
  configRefs,
  deployment,
  GROUP,
  HASH,
  objectsOf,
  refused,
  rendered,
  stream,
  template,
} from '../../support/streams.js';

const NEW = `w-${HASH}`;
const REF = `{apiVersion: ${GROUP}/v1alpha3, kind: TalosConfigTemplate, name: w}`;
const consumer = (spec) => `apiVersion: example.com/v1\nkind: Unheard\nmetadata: {name: w}\nspec: ${spec}\n`;

describe('a template', () => {
  test('gets its name, annotations and label', () => {
    const { objects, templates, codes } = rendered(stream(template(), deployment()));
    expect(objects[0].metadata).toEqual({
      name: NEW,
      annotations: {
        'talos-hash/source-name': 'w',
        'talos-hash/digest': `v1:${templates[0].digest}`,
        'helm.sh/resource-policy': 'keep',
      },
      labels: { 'talos-hash/managed': 'true' },
    });
    expect(configRefs(objects)).toEqual([NEW]);
    expect(objects[1].metadata.name).toBe('w');
    expect(codes).toEqual([]);
  });

  test('is not kept with keep off', () => {
    expect(rendered(template(), { keep: false }).text).not.toContain('resource-policy');
  });

  test('takes a longer hash', () => {
    const [{ name, digest }] = rendered(template(), { hashLength: 32 }).templates;
    expect(name).toBe(`w-${digest.slice(0, 32)}`);
  });

  test.each([
    ['a'.repeat(253), `${'a'.repeat(246)}-${HASH}`],
    [`${'a'.repeat(245)}.bcd`, `${'a'.repeat(245)}-${HASH}`],
    [NEW, NEW],
    ['w-abcdef', `w-abcdef-${HASH}`],
  ])('named %s', (name, expected) => {
    const { objects } = rendered(stream(template({ name }), deployment({ ref: name })));
    expect(configRefs(objects)).toEqual([expected]);
    expect(objects[0].metadata.annotations['talos-hash/source-name']).toBe(name);
  });

  test('is left alone when skipped, and so are its consumers', () => {
    const input = stream(
      template({ metadata: 'annotations: {talos-hash/skip: "true"}', spec: 'data: x\n' }),
      deployment(),
    );
    expect(rendered(input)).toMatchObject({ text: input, codes: [] });
  });

  test.each(['apiVersion: example.com/v1', 'apiGroup: example.com', 'group: example.com'])(
    'is not left behind by a reference with %s',
    (line) => {
      const pool = deployment().replace(`apiVersion: ${GROUP}/v1alpha3`, line);
      expect(refused(stream(template(), pool)).codes).toContain('malformed-reference');
    },
  );

  test('of another API group is none of ours', () => {
    const input = stream(template(), deployment()).replaceAll(GROUP, 'example.com');
    expect(rendered(input).text).toBe(input);
  });

  test('rendered twice with one spec is no fault', () => {
    expect(rendered(stream(template(), template(), deployment())).names).toEqual([NEW, NEW]);
  });

  test('is hashed with the new name of a template that it refers to', () => {
    const outer = `apiVersion: ${GROUP}/v1\nkind: OuterTemplate\nmetadata: {name: o}\nspec: {inner: ${REF}}\n`;
    const [before, after] = ['v1.10', 'v1.11'].map((version) =>
      rendered(stream(outer, template({ version })), { kinds: ['*Template'] }),
    );
    expect(after.objects[0].spec.inner.name).toBe(NEW);
    expect(after.names[0]).not.toBe(before.names[0]);
  });
});

describe('a consumer', () => {
  test.each([
    ['v1beta1', REF],
    ['v1beta2', `{apiGroup: ${GROUP}, kind: TalosConfigTemplate, name: w}`],
    ['no group', '{kind: TalosConfigTemplate, name: w}'],
    ['escapes', '{kind: "TalosConfig\\x54emplate", name: "\\u0077"}'],
    ['a continued line', '{kind: "TalosConfig\\\n  Template", name: w}'],
    ['base64', '{kind: !!binary VGFsb3NDb25maWdUZW1wbGF0ZQ==, name: w}'],
  ])('is found by shape: %s', (_, reference) => {
    const { objects } = rendered(stream(template(), consumer(`{deep: [{list: ${reference}}]}`)));
    expect(objects[1].spec.deep[0].list.name).toBe(NEW);
  });

  test.each([
    '{kind: MetalMachineTemplate, name: w}',
    '{apiVersion: example.com/v1, kind: TalosConfigTemplate, name: w}',
    '{kind: TalosConfigTemplate, selector: {name: w}}',
    '{note: "kind: TalosConfigTemplate, name: w"}',
  ])('is not %s', (spec) => {
    expect(rendered(stream(template(), consumer(spec))).text).toContain(consumer(spec));
  });

  test('of an external template stays, while one of a rendered template moves', () => {
    const input = stream(template(), deployment(), deployment({ name: 'shared-a' }));
    expect(configRefs(rendered(input, { external: ['*'] }).objects)).toEqual([NEW, 'shared-a']);
  });
});

describe('namespaces', () => {
  const two = [template({ namespace: 'a' }), template({ namespace: 'b', version: 'v1.10' })];

  test('keep namesakes apart', () => {
    const { objects, names } = rendered(
      stream(...two, deployment({ namespace: 'a' }), deployment({ namespace: 'a', refNamespace: 'b' })),
    );
    expect(configRefs(objects)).toEqual(names);
    expect(names[0]).not.toBe(names[1]);
  });

  test('an omitted one matches any while the release namespace is unknown', () => {
    const input = stream(template(), deployment({ refNamespace: 'a' }));
    expect(configRefs(rendered(input).objects)).toEqual([NEW]);
    expect(refused(input, { namespace: 'b' }).codes).toContain('dangling-reference');
  });

  test('an exact match wins', () => {
    const input = stream(template({ version: 'v1.10' }), two[0], deployment({ namespace: 'a' }));
    expect(configRefs(rendered(input).objects)).toEqual([NEW]);
  });

  test('the release namespace settles an ambiguity', () => {
    const input = stream(...two, deployment());
    expect(refused(input).codes).toEqual(['ambiguous-reference']);
    expect(configRefs(rendered(input, { namespace: 'a' }).objects)).toEqual([NEW]);
  });
});

test('a Required document is dropped', () => {
  const required = 'apiVersion: talos-hash/v1\nkind: Required\nmetadata: {name: x}\n';
  expect(rendered(`---\n# Source: a\n${required}---\nkind: Other\n`).text).toBe('---\n# Source: a\n---\nkind: Other\n');
});

describe.each(publicStreams().length > 0 ? publicStreams() : [['a stream of ours', stream(template(), deployment())]])(
  '%s',
  (_, input) => {
    test.each([[['TalosConfigTemplate']], [ALL_KINDS]])('renders with %s, changing only names and marks', (kinds) => {
      const { objects, templates, codes } = rendered(input, { kinds });
      const expected = objectsOf(input).filter(({ kind }) =>
        kinds.some((pattern) => kind.endsWith(pattern.replace('*', ''))),
      );
      expect(templates.map(({ sourceName }) => sourceName)).toEqual(expected.map(({ metadata }) => metadata.name));
      expect(codes).not.toContain('unreferenced-template');

      const sourceNames = new Map(templates.map(({ name, sourceName }) => [name, sourceName]));
      const undo = (key, value) => {
        if (/^talos-hash\/|resource-policy/.test(key)) return undefined;
        const isMarksOnly = /^(labels|annotations)$/.test(key) && value && JSON.stringify(value, undo) === '{}';
        return isMarksOnly ? undefined : (sourceNames.get(value) ?? value);
      };
      expect(JSON.parse(JSON.stringify(objects, undo))).toEqual(JSON.parse(JSON.stringify(objectsOf(input), undo)));
    });
  },
);
