import { setIn } from '../../../../src/lib/json.js';
import { commentsOf } from '../../../../src/lib/yaml/comments.js';
import { asSpelled, KUBERNETES, TALOS } from '../../../../src/lib/yaml/dialects.js';
import { YamlDocument } from '../../../../src/lib/yaml/document.js';
import { REMOVED, splicesFor } from '../../../../src/lib/yaml/rewrite.js';
import { applySplices } from '../../../../src/lib/yaml/splice.js';
import { readValues } from '../../../../src/lib/yaml/values.js';

test.each([
  ['a: on', { a: true }, { a: 'on' }],
  ['a: 1.10', { a: 1.1 }, { a: '1.10' }],
  ['010: a', { 8: 'a' }, { '010': 'a' }],
  ['{a: own, <<: {a: merged}}', { a: 'merged' }, { a: 'own' }],
  ['a: |\n  b', { a: 'b\n' }, { a: 'b' }],
  ['a: |\n  b\n', { a: 'b\n' }, { a: 'b\n' }],
])('Kubernetes and Talos each read %j in their own way', (text, kubernetes, talos) => {
  expect(readValues(text, KUBERNETES)).toEqual([kubernetes]);
  expect(readValues(text, TALOS).map(asSpelled)).toEqual([talos]);
});

test('only Talos refuses a repeated key', () => {
  expect(readValues('a: 1\na: 2')).toEqual([{ a: 2 }]);
  expect(() => readValues('a: 1\na: 2', TALOS)).toThrow('the same key twice (line 2)');
});

test.each([
  ['a:\n  b: 1 # gone\n  c: 010 # stays\n', ['a.b'], 'a:\n  c: 010 # stays\n'],
  ['a: &x # stays\n  b: 1\nd: on\n', ['a.b'], 'a: &x {} # stays\nd: on\n'],
  ['a: {b: 1, c: 010, d: 2}\n', ['a.b', 'a.d'], 'a: { c: 010}\n'],
  ['a: [x, 010, y]\n', ['a.2'], 'a: [x, 010]\n'],
  ['a:\n  b: &x [010]\nd: *x\n', ['a.b'], 'a: {}\nd: [010]\n'],
  ['a:\n  <<: {b: 1, c: 1.10}\n', ['a.b'], 'a:\n  c: 1.10\n'],
  ['a:\n- - b\n  - c\n', ['a.0.0'], 'a:\n- - c\n'],
  ['a:\n- b: 1\n  c: 2\n', ['a.0.b'], 'a:\n- c: 2\n'],
])('the editor takes fields out of %j', (text, paths, expected) => {
  const document = new YamlDocument(text, TALOS);
  const wanted = paths.reduce((value, path) => setIn(value, path.split('.'), REMOVED), document.value);
  expect(applySplices(text, splicesFor(document, wanted))).toBe(expected);
});

test('a "#" inside a scalar is no comment', () => {
  const document = new YamlDocument('# 1\na: "x # y" # 2\nb: | # 3\n  # text\n# 4\n');
  expect(commentsOf(document).map(({ text }) => text)).toEqual(['# 1', '# 2', '# 3', '# 4']);
});
