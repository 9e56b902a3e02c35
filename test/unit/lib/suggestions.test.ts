import { check } from '../../../src/index.js';
import { didYouMean } from '../../../src/lib/text.js';
import { patched } from '../../support/configs.js';
import { deployment, stream, template } from '../../support/streams.js';

const WORDS = ['upgrade', 'plan', 'prune', 'status', 'hashLength', 'dangling-reference', 'a'];

test.each([
  ['upgrad', 'upgrade'],
  ['upgarde', 'upgrade'],
  ['plna', 'plan'],
  ['PRUNE', 'prune'],
  ['hash_length', 'hashLength'],
  ['dangling', 'dangling-reference'],
])('%s suggests %s', (word, meant) => {
  expect(didYouMean(word, WORDS)).toBe(`did you mean "${meant}"? `);
});

test.each(['uninstall', 'install', 'rollback', 'run', 'b', ''])('"%s" suggests nothing', (word) => {
  expect(didYouMean(word, WORDS)).toBe('');
});

const own = (kind, spec) => `{apiVersion: talos-hash/v1, kind: ${kind}, metadata: {name: p}, spec: {${spec}}}\n`;
const pool = (ref) => stream(template({ name: 'blue' }), deployment({ name: 'blue' }), deployment({ ref }));
const kubelet = (field) => patched('v1.12', `machine: {kubelet: {extraConfig: {${field}: 1}}}`);

test.each([
  ['did you mean "blue"? If another release', pool('bleu')],
  ['name a template that the chart renders. If another release', pool('green')],
  ['did you mean "TalosConfigPatch"?', own('TalosConfigPach', '')],
  ['make it Required or TalosConfigPatch.', own('Overlay', '')],
  ['did you mean "order"?', own('TalosConfigPatch', 'ordre: 1')],
  ['remove it; a spec takes order, selector,', own('TalosConfigPatch', 'priority: 1')],
  ['did you mean "maxPods"?', kubelet('maxPod')],
  ['correct its name, or remove it.', kubelet('banana')],
  ['correct its name, or remove it.', patched('v1.12', 'machine: {banana: 1}')],
  ['did you mean "TalosConfigTemplate"?', pool('blue'), { kinds: ['TalosConfigTemplates'] }],
  ['add TalosConfigTemplate to --kinds,', pool('blue') + stream(own('Required', '')), { kinds: ['OtherTemplate'] }],
])('a fix starts with: %s', (start, ...args) => {
  expect(check(...args).findings.map(({ fix }) => fix.slice(0, start.length))).toContain(start);
});
