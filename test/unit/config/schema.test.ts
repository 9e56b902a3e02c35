import Ajv from 'ajv';
import { CONFIG_SCHEMA } from '../../../src/commands/cli/schema.js';
import { CODES } from '../../../src/lib/findings/catalogue.js';
import { DEFAULT_OPTIONS } from '../../../src/config/options.js';
import { readOptions } from '../../../src/render/options.js';
import { UsageError } from '../../../src/lib/errors.js';

const validate = new Ajv({ strictKeywords: true }).compile(CONFIG_SCHEMA);

function isRead(config) {
  try {
    return Boolean(readOptions(config, String));
  } catch (error) {
    if (error instanceof UsageError) return false;
    throw error;
  }
}

const PIN = { kind: 'TalosConfigTemplate', namespace: 'a', name: 'w', digest: `v1:${'0f'.repeat(32)}` };
const SCALARS = [
  ...[null, true, false, 'true', 'false', 'yes', 0, -1, 5, 6, 6.5, 32, 33, 1000, 1001, '5', '6', '08', '32', '33'],
  ...['', ' ', ',', 'a', 'a b', 'tenant-a', '-a', 'a-', 'a'.repeat(63), 'a'.repeat(64), 'shared-*'],
  ...['TalosConfigTemplate', '*MachineTemplate', 'A, B,', 'A B', 'A,b', 'v0.6.10', '0.6.10-rc.1', 'v1.0.0', 'v0.6'],
  ...[...CODES, 'dangling-reference, unreferenced-template', 'dangling-reference,output-mismatch', 'dangling'],
];
const PINS = [
  PIN,
  { ...PIN, digest: 'v1:0f' },
  { ...PIN, other: 1 },
  ...Object.keys(PIN).map((key) => Object.fromEntries(Object.entries(PIN).filter(([other]) => other !== key))),
  ...SCALARS.flatMap((value) => [
    ...[...Object.keys(PIN), 'newlines'].map((key) => ({ ...PIN, [key]: value })),
    ...['data', 'job', 'strategicPatches', 'other'].flatMap((key) =>
      [value, [value]].map((count) => ({ ...PIN, newlines: { [key]: count } })),
    ),
  ]),
];
const VALUES = [{}, [], [['A']], ...[...SCALARS, ...PINS].flatMap((value) => [value, [value], ['A', value]])];

test('the schema has every option, each with a description', () => {
  expect(Object.keys(CONFIG_SCHEMA.properties).sort()).toEqual(Object.keys(DEFAULT_OPTIONS).sort());
  for (const { description } of Object.values(CONFIG_SCHEMA.properties)) expect(description).toMatch(/\w \w/);
});

test.each(Object.keys(DEFAULT_OPTIONS))('the schema and the reader agree on %s', (key) => {
  const configs = VALUES.map((value) => ({ [key]: value }));
  expect(configs.filter((config) => validate(config) !== isRead(config))).toEqual([]);
  expect(new Set(configs.filter((config) => config[key] !== null).map((config) => validate(config))).size).toBe(2);
});

test.each([[{ hashLenght: 8 }], [{ other: null }], [[]], ['text']])('both refuse %j', (config) => {
  expect([validate(config), isRead(config)]).toEqual([false, false]);
});
