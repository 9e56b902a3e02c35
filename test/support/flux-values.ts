// How helm-controller merges values. test/controllers/flux checks each case against it, and test/tools against us.
import { chartOf } from './helm.js';
import { configMap } from './jobs.js';
import { liveDeployment, stream, template } from './streams.js';

const TYPES = `{{ define "types" }}{{ if kindIs "map" . }}{{ range . }}{{ template "types" . }}{{ end }}
{{- else if kindIs "slice" . }}{{ range . }}{{ template "types" . }}{{ end }}{{ else }}{{ kindOf . }} {{ end }}{{ end }}`;

/** A chart whose template holds all the values, and the Go type of each in the order of their keys. */
export function valuesChart() {
  const notes = '(dict "values" (toJson .Values) "types" (include "types" .Values | trim))';
  const spec = `strategicPatches: [{{ dict "machine" (dict "nodeAnnotations" ${notes}) | toJson | toJson }}]\n`;
  return chartOf({ '_types.tpl': TYPES, 'pool.yaml': stream(template({ spec }), liveDeployment()) });
}

const from = (valuesKey, more) => ({ kind: 'ConfigMap', name: 'cm', valuesKey, ...more });
const secret = (stringData) =>
  `${JSON.stringify({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 's' }, stringData })}\n`;

/** Each text at a targetPath of its own name. */
const targeted = (texts, expected, more) => ({
  manifests: [configMap(texts)],
  spec: { valuesFrom: Object.keys(texts).map((key) => from(key, { targetPath: key, ...more })) },
  expected,
});

/** The targetPaths that come after `first` try to set `m.key` and `top` to "target". */
const contested = (first, expected) => ({
  manifests: [configMap({ text: 'target', other: 'm: {other: x}' })],
  spec: {
    valuesFrom: [...first, from('text', { targetPath: 'm.key' }), from('text', { targetPath: 'top' })],
    values: { m: { key: 'inline' }, top: 'inline' },
  },
  expected: { top: 'inline', ...expected },
});

export const MERGES = Object.entries({
  'valuesFrom in order, then the inline values': {
    manifests: [
      configMap({ 'values.yaml': 'm: {a: 1, b: 1, c: 1}\nlist: [1, 2]\nbare: yes' }),
      secret({ more: 'm: {b: 2}' }),
    ],
    spec: {
      valuesFrom: [
        from(undefined),
        { kind: 'Secret', name: 's', valuesKey: 'more' },
        { kind: 'Secret', name: 'absent', optional: true },
        from('absent', { optional: true }),
      ],
      values: { m: { c: 3 }, list: [3], large: 10_000_000 },
    },
    expected: { m: { a: 1, b: 2, c: 3 }, list: [3], bare: true, large: 10_000_000 },
  },
  'a first targetPath into an inline mapping': contested([], { m: { key: 'target' } }),
  'a targetPath into a mapping that an earlier entry sets': contested([from('other')], {
    m: { key: 'inline', other: 'x' },
  }),
  'a second targetPath': contested([from('text', { targetPath: 'first' })], { m: { key: 'inline' }, first: 'target' }),
  'texts at a targetPath': targeted(
    {
      bool: 'True',
      empty: '',
      equals: 'a=b',
      escaped: 'a\\,b',
      float: '1.5',
      line: '7\n',
      quoted: '"7"',
      zeros: '007',
    },
    { bool: true, empty: '', equals: 'a=b', escaped: 'a,b', float: '1.5', line: '7\n', quoted: '7', zeros: '007' },
  ),
  'literal texts at a targetPath': targeted(
    { braces: '{a,b}', number: '7', quoted: '"a\\b"' },
    { braces: '{a,b}', number: '7', quoted: '"a\\b"' },
    { literal: true },
  ),
  'integers at a targetPath': {
    manifests: [configMap({ large: '10000000', list: '{1,a,-2}' })],
    spec: {
      valuesFrom: [
        from('large', { targetPath: 'a.list[1].b\\.c' }),
        from('list', { targetPath: 'list' }),
        from('large', { targetPath: 'overridden' }),
      ],
      values: { overridden: 10_000_000 },
    },
    expected: { a: { list: [null, { 'b.c': 10_000_000 }] }, list: [1, 'a', -2], overridden: 10_000_000 },
    types: 'invalid int64 int64 string int64 float64',
  },
});
