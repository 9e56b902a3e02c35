import { Arguments } from '../../../src/commands/cli/flags.js';
import { OPTION_FLAGS, optionsFrom } from '../../../src/commands/cli/options.js';
import { DEFAULT_OPTIONS } from '../../../src/config/options.js';
import { settingsFrom } from '../../../src/gitops/embed/settings.js';
import { markFor } from '../../../src/release/marks.js';
import { readOptions } from '../../../src/render/options.js';

const PIN = { name: 'w', namespace: 'a', kind: 'TalosConfigTemplate', digest: `v1:${'0f'.repeat(32)}` };
const CHOSEN = {
  providerVersion: 'v0.6.10',
  ignore: ['label', 'unreferenced-template'],
  strict: true,
  argocd: true,
  keep: false,
  hashLength: 8,
  external: ['x', 'y'],
  namespace: 'a',
  kinds: ['A', 'B'],
};

test('the flags give the same options as a file', () => {
  const line =
    '--kinds A,B -n b -n a --external x --external y --hash-length 8 --no-keep --argocd --strict ' +
    '--ignore label,unreferenced-template --provider-version v0.6.10';
  expect(optionsFrom(new Arguments(line.split(' '), OPTION_FLAGS))).toMatchObject(CHOSEN);
  expect(readOptions(CHOSEN, String)).toEqual(CHOSEN);
});

test('a release remembers its options in bytes that never change', () => {
  expect(markFor(DEFAULT_OPTIONS)).toBe('{}');
  expect(markFor({ ...DEFAULT_OPTIONS, ...CHOSEN, pins: [PIN] })).toBe(
    '{"kinds":["A","B"],"external":["x","y"],"hashLength":8,"keep":false,"argocd":true}',
  );
});

test('an embedded chart holds its options in order, and pins as they were written', () => {
  expect(JSON.stringify(settingsFrom(readOptions({ pins: [PIN], ...CHOSEN }, String)))).toContain(
    '{"kinds":["A","B"],"external":["x","y"],"hashLength":8,"keep":false,"argocd":true,' +
      `"ignore":["label","unreferenced-template"],"pins":[${JSON.stringify(PIN)}],`,
  );
});

test.each([
  [{ kinds: ['A', 'B, c'] }, 'kinds takes kinds such as TalosConfigTemplate or *MachineTemplate, not "c"'],
  [{ kinds: [' , '] }, 'kinds must name at least one kind'],
  [{ external: ['a', 1] }, 'external must be a string or a list of strings'],
  [{ hashLength: 6.5 }, 'hashLength must be a whole number from 6 to 32'],
  [{ keep: 'yes' }, 'keep must be true or false'],
  [{ ignore: 'label, lable' }, 'ignore has the unknown code "lable"; did you mean "label"?'],
  [{ pins: PIN }, 'pins must be a list, as talos-hash adopt writes it'],
  [{ pins: [PIN, { ...PIN, name: '' }] }, 'pins entry 2 needs a name'],
  [{ pins: [{ ...PIN, name: undefined, nmae: 'w' }] }, 'pins entry 1 has the unknown key "nmae"'],
  [
    { pins: [{ ...PIN, newlines: { data: -1 } }] },
    'pins entry 1 has newlines that are not counts for data, strategicPatches and job',
  ],
])('%j is refused', (given, message) => {
  expect(() => readOptions(given, String)).toThrow(new Error(message));
});
