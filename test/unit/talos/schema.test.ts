import { readFileSync } from 'node:fs';
import { delimiter } from 'node:path';
import { KINDS, legacyShape } from '../../../src/talos/schema/kinds.js';

/** Copies of Talos's pkg/machinery/config/schemas/config.schema.json, which this project does not carry. */
const SCHEMAS = process.env.TALOS_HASH_TALOS_SCHEMAS?.split(delimiter) ?? [];

/** Where the schema differs from Talos's own code: two kinds lack "Config", a list is an object, and `cert` is `crt`. */
const SCHEMA_SLIPS = [
  'KubeSpanEndpoints',
  'UnattendedInstall',
  '.machine.acceptedCAs.crt',
  '.cluster.acceptedCAs.crt',
  'RegistryTLSConfig.clientIdentity.crt',
];

/** The kinds and keys of a published schema that the tables lack. The schema omits deprecated keys, so not the reverse. */
function missingFrom(schema) {
  const resolve = (node) => (node.$ref ? { ...schema.$defs[node.$ref.split('/').at(-1)], ...node } : node);
  const compare = (written, shape, path) => {
    const { properties, items, patternProperties } = resolve(written);
    const item = items ?? Object.values(patternProperties ?? {})[0];
    if (item && shape.item) return compare(item, shape.item, `${path}[]`);
    if (['free', 'any'].includes((shape.item ?? shape).type)) return [];
    return Object.entries(properties ?? {}).flatMap(([key, child]) =>
      shape.fields?.has(key) ? compare(child, shape.fields.get(key).shape, `${path}.${key}`) : `${path}.${key}`,
    );
  };
  return schema.oneOf.flatMap((document) => {
    const kind = resolve(document).properties.kind?.enum[0];
    const shape = kind ? KINDS.get(kind)?.shape() : legacyShape();
    return shape ? compare(document, shape, kind ?? '') : kind;
  });
}

test('a new kind and a new key of a schema show', () => {
  const kind = (name, more) => ({ properties: { kind: { enum: [name] }, ...more } });
  const routes = { items: { $ref: '#/$defs/Route' } };
  const schema = {
    $defs: { Route: { properties: { gateway: {}, colour: {} } } },
    oneOf: [kind('LinkConfig', { routes }), kind('NewConfig')],
  };
  expect(missingFrom(schema)).toEqual(['LinkConfig.routes[].colour', 'NewConfig']);
});

if (SCHEMAS.length === 0) test.todo("set TALOS_HASH_TALOS_SCHEMAS to hold the tables to Talos's published schemas");
else {
  test.each(SCHEMAS)('the tables have every kind and key of %s', (file) => {
    expect(missingFrom(JSON.parse(readFileSync(file, 'utf8'))).filter((name) => !SCHEMA_SLIPS.includes(name))).toEqual(
      [],
    );
  });
}
