import fc from 'fast-check';
import { InputError } from '../../../../src/lib/errors.js';
import { isObject, setIn, walk } from '../../../../src/lib/json.js';
import { KUBERNETES, TALOS, untyped } from '../../../../src/lib/yaml/dialects.js';
import { YamlDocument } from '../../../../src/lib/yaml/document.js';
import { REMOVED, splicesFor, withoutRemoved } from '../../../../src/lib/yaml/rewrite.js';
import { applySplices } from '../../../../src/lib/yaml/splice.js';
import { splitDocuments } from '../../../../src/lib/yaml/split.js';
import { runs } from '../../../support/runs.js';
import { deployment, template } from '../../../support/streams.js';
import { mutated } from '../../../support/styles.js';

const EVERYDAY = [
  [
    'a: b\nc:\n  d: [1, "e", 1.10, true, 0644, ~]\n  f: {g: h}\n',
    { a: 'b', c: { d: [1, 'e', 1.1, true, 420, null], f: { g: 'h' } } },
  ],
  [
    "---\n# c\na:\n- b: |\n    x\n\n     y\n  c: 'd''e'\n- - e\n  - f\n",
    { a: [{ b: 'x\n\n y\n', c: "d'e" }, ['e', 'f']] },
  ],
  ['a:\n  b: |-\n    x\n# c\n', { a: { b: 'x' } }],
  ['{"a": [1, {"b": "c\\n\\u00e9"}],\n "d": 9007199254740993}\n', { a: [1, { b: 'c\né' }], d: 9007199254740993n }],
  ['- a\n-\n- b:\n  c: "d" # e\n', ['a', null, { b: null, c: 'd' }]],
  ['a: [\n  b,\n  c\n ]\nd: |+\n  e\n\n', { a: ['b', 'c'], d: 'e\n\n' }],
  [
    'a:\n  - b: [c]\n    d:\n    - "e": f\n      g:\n    # h\n    -   i: |\n          j\n  - k:\n    - l\nm:\n-\n  r: o\n- p: q\n',
    { a: [{ b: ['c'], d: [{ e: 'f', g: null }, { i: 'j\n' }] }, { k: ['l'] }], m: [{ r: 'o' }, { p: 'q' }] },
  ],
  ['a:\n  "d"\ne:\n  |\n  f\n', { a: 'd', e: 'f\n' }],
  [
    '  a: # c\n    b:\n      c: d\n      # e\n\n    # f\n    "g": []\n    h:\n  # i\n  2j:\n  - k: l\n  m: n2',
    { a: { b: { c: 'd' }, g: [], h: null }, '2j': [{ k: 'l' }], m: 'n2' },
  ],
];
const EVERYDAY_TEXTS = EVERYDAY.map(([text]) => text);

function readIfValid(text, dialect) {
  try {
    return new YamlDocument(text, dialect);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

test.each(EVERYDAY)('Kubernetes and Talos read %j alike', (text, value) => {
  expect(new YamlDocument(text, KUBERNETES).value).toEqual(value);
  expect(untyped(new YamlDocument(text, TALOS).value)).toEqual(value);
});

test.each([
  ['a: &x 1\nb: *x\n', { a: 1, b: 1 }],
  ['a: !!str 1\n', { a: '1' }],
  ['<<: {a: 1}\n', { a: 1 }],
  ['a: 1\na: 2\n', { a: 2 }],
  ['__proto__: {a: 1}\n', { ['__proto__']: { a: 1 } }],
  ['yes: n\n', { true: false }],
  ['a: {b: }\n', { a: { b: null } }],
  ['a: |\n  b', { a: 'b\n' }],
  [' ---\n- a\n', '--- - a'],
  ['# only a comment\n', null],
])('Kubernetes reads %j', (text, value) => {
  expect(JSON.stringify(new YamlDocument(text).value)).toBe(JSON.stringify(value));
});

test.each([
  ['a:\n- "b"c: d\n', 'a document is not valid YAML'],
  // This is valid, but the `yaml` package takes the value after the comment for a key. It must not be misread.
  ['a:\n\n# c\n  b\nc: d\n', 'Implicit keys need to be on a single line'],
  ['a: "b\n', 'a document is not valid YAML: Missing closing "quote'],
])('%j is refused', (text, message) => expect(() => new YamlDocument(text)).toThrow(message));

test('a document that nests too deeply is refused', () => {
  expect(() => new YamlDocument('['.repeat(300) + ']'.repeat(300))).toThrow('nests deeper than 200 levels');
});

test('the values that Helm 4 can alter are listed', () => {
  expect(new YamlDocument('a: [x, {b: }]\nc:\n- >\n  d\ne: |\n  f\n')).toMatchObject({
    blocks: [
      { path: ['c', 0], folded: true, value: 'd\n' },
      { path: ['e'], folded: false, value: 'f\n' },
    ],
    emptyInFlow: [['a', 1, 'b']],
    finalScalar: ['e'],
  });
  expect(new YamlDocument('a: |\n  b\n# c\n').finalScalar).toBeUndefined();
});

test.each([
  ['Kubernetes', KUBERNETES],
  ['Talos', TALOS],
])('damaged YAML is read as %s does, or refused with an InputError', (_, dialect) => {
  const fragments = [
    ...'a|k: |b:|\n|\n\n|\n  |\n    | |- |-|\n- |-\n|[|]|{|}|, |:|"|\'|"x"|""|#| #c|\n# c\n|>|\\|1|~|? '.split('|'),
    ...['|', '|\n  t\n', '|2\n', '\\n', '\\x41', '\\U0001F600', '\\ud800', '@', '`', '%', '!', '&a ', '*a', '<<'],
    ...['---', '...', '\t', '\r', '\u00a0', '\u0085', '\u2028', '\uFEFF', '😀', '"x"- ', '[a]- ', '{a: b}c: '],
  ];
  const settings = runs(2000);
  let read = 0;
  fc.assert(
    fc.property(mutated(fc.constantFrom(...EVERYDAY_TEXTS), fragments, /^|$|(?<=[:,-] )/gm), (stream) => {
      for (const { text } of splitDocuments(stream)) if (readIfValid(text, dialect)) read++;
    }),
    settings,
  );
  expect(read).toBeGreaterThan(settings.numRuns / 10);
});

test.each([...EVERYDAY_TEXTS, template(), deployment()])('%j reads as wanted after any one edit', (text) => {
  const values = ['new', 'a: b', 'two\nlines\n', 'cut\nshort', '', 1, null, [], ['a'], {}, { k: { l: 'm' } }];
  const document = new YamlDocument(text);
  const edits = [];
  walk(document.value, (present, path) => {
    edits.push(...[...values, REMOVED].map((value) => [[...path], value]));
    const next = Array.isArray(present) ? present.length : isObject(present) ? 'added' : undefined;
    if (next !== undefined) edits.push(...values.map((value) => [[...path, next], value]));
  });
  for (const [path, value] of edits) {
    const wanted = setIn(document.value, path, value);
    const edited = applySplices(text, splicesFor(document, wanted));
    expect({ edited, value: readIfValid(edited)?.value }).toEqual({ edited, value: withoutRemoved(wanted) });
  }
});
