import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { check } from '../../../src/index.js';
import { RULE_IDS } from '../../../src/talos/known-rules.js';
import { NEWEST_KNOWN } from '../../../src/talos/known-versions.js';
import { libraryOf } from '../../../src/talos/providers.js';
import { decode } from '../../../src/talos/schema/decode.js';
import { KINDS, kindsOf, legacyShape } from '../../../src/talos/schema/kinds.js';
import { list, record, TEXT, whenAbsent } from '../../../src/talos/schema/shape.js';
import { VERSIONS } from '../../../src/talos/versions/all.js';
import { DISK, onMetal } from '../../support/talos/metal.js';
import { failureOf } from '../../support/talos/engine.js';

test('every version up to the newest has a file of its name', () => {
  const files = readdirSync(join(__dirname, '../../../src/talos/versions')).filter((name) => name !== 'all.ts');
  expect(VERSIONS.map(({ minor }) => minor)).toEqual([...Array(NEWEST_KNOWN + 1).keys()]);
  expect(files.sort()).toEqual(VERSIONS.map(({ minor }) => `v1.${minor}.ts`).sort());
});

describe.each(VERSIONS)('Talos 1.$minor', (version) => {
  const { minor, newFields, changedFields, removedFields, removedKinds = [], endedRules = [] } = version;

  test('changes only kinds, fields and rules that exist', () => {
    for (const kind of [...Object.keys({ ...newFields, ...changedFields, ...removedFields }), ...removedKinds]) {
      const shape = kind === 'v1alpha1' ? legacyShape() : KINDS.get(kind)?.shape();
      expect([kind, shape?.type]).toEqual([kind, 'record']);
    }
    expect(RULE_IDS).toEqual(expect.arrayContaining(endedRules));
  });

  test('says which Kubernetes a node accepts, if nodes check that, and is found by its provider releases', () => {
    expect(version.kubernetes !== undefined).toBe(minor >= 11);
    for (const release of version.providerReleases ?? [])
      expect(libraryOf(release.replace(' and older', '.0'))).toBe(minor);
  });

  test.each(['worker', 'controlplane'])('generates a %s config that breaks no rule', (type) => {
    const stream = onMetal(type, { talosVersion: `v1.${minor}`, strategicPatches: [DISK] });
    expect(check(stream).findings).toEqual([]);
  });
});

describe('a kind that versions add to and take from', () => {
  const fields = () => ({ 'name*': TEXT, items: list(record({ 'old last': TEXT })) });
  const first = { minor: 1, newKinds: { system: { A: { fields } } } };
  const kind = kindsOf([
    first,
    { minor: 2, newFields: { A: () => ({ 'items.added after old': TEXT }) } },
    { minor: 3, removedFields: { A: ['items.old'] } },
    { minor: 4, removedKinds: ['A'] },
  ]).get('A');

  test.each([
    ['added', 1, 'items[0].added in A is an unknown key before Talos 1.2'],
    ['added', 2, undefined],
    ['old', 2, undefined],
    ['old', 3, 'items[0].old in A is an unknown key from Talos 1.3'],
  ])('reads the field %s in 1.%i', (key, library, message) => {
    const failure = failureOf(() => decode({ items: [{ [key]: 'a' }] }, kind.shape(), { library, title: 'A' }));
    expect(failure?.message).toBe(message);
  });

  test('keeps its fields in order, and exists from its first version until it is removed', () => {
    expect([...kind.shape().fields.get('items').shape.item.fields.keys()]).toEqual(['old', 'added', 'last']);
    expect([0, 1, 3, 4].map((minor) => whenAbsent(kind, minor))).toEqual([
      'before Talos 1.1',
      undefined,
      undefined,
      'from Talos 1.4',
    ]);
  });

  test.each([
    ['items.typo', 'there is no field typo'],
    ['name', 'cannot be removed'],
  ])('cannot lose %s', (path, message) => {
    expect(kindsOf([first, { minor: 2, removedFields: { A: [path] } }]).get('A').shape).toThrow(message);
  });
});
