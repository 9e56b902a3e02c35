// The table of kinds against the real CRDs under TALOS_HASH_CRDS, in every version that they serve.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { POOL_KINDS } from '../../../src/capi/kinds.js';
import { poolReader } from '../../../src/capi/read.js';
import { knownShapeOf } from '../../../src/capi/schema/known.js';
import { hasPath, pathsIn, shapeOfSchema } from '../../../src/capi/schema/shape.js';
import { walk } from '../../../src/lib/json.js';
import { liveResource } from '../../../src/lib/kube/resource.js';
import { objectsOf } from '../../support/streams.js';

const folder = process.env.TALOS_HASH_CRDS;
const all = (folder ? readdirSync(folder, { recursive: true }) : [])
  .filter((name) => name.endsWith('.yaml'))
  .map((name) => [name, objectsOf(readFileSync(join(folder, name), 'utf8'))[0].spec]);
const crds = all.flatMap(([name, spec]) =>
  POOL_KINDS.filter(({ kind }) => kind === spec.names.kind).map((kind) => [name, spec, kind]),
);

/** A value with every field of the schema set. */
function filled({ properties, items }) {
  if (items) return [filled(items)];
  return properties ? Object.fromEntries(Object.entries(properties).map(([key, each]) => [key, filled(each)])) : 'x';
}

test('each kind is in the table once', () => {
  expect(new Set(POOL_KINDS.map(({ kind }) => kind)).size).toBe(POOL_KINDS.length);
});

for (const [name, { group, names, versions }, { kind, fields, ...known }] of crds) {
  test(`${name} has the table's names, and no field that it does not list`, () => {
    expect({ group, plural: names.plural }).toEqual({ group: known.group, plural: known.plural });
    const unlisted = [];
    for (const version of versions.filter(({ served }) => served)) {
      const spec = filled(version.schema.openAPIV3Schema.properties.spec);
      const object = liveResource({ apiVersion: `${group}/${version.name}`, kind, metadata: { name: 'a' }, spec });
      for (const { uncertainFields } of poolReader([])(object)) {
        walk(uncertainFields, (value, path) => {
          const isListed = fields.mayReplace?.some((listed) => `${path.join('.')}.`.startsWith(`${listed}.`));
          if (typeof value !== 'object' && !isListed) unlisted.push(`${version.name} ${path.join('.')}`);
        });
      }
    }
    expect(unlisted).toEqual([]);
  });
}

for (const [name, { group, names, versions }] of all) {
  for (const { name: version, schema } of versions) {
    const known = knownShapeOf(liveResource({ apiVersion: `${group}/${version}`, kind: names.kind }));
    if (!known) continue;
    test(`${name} has no field in ${version} that would be reported as unknown`, () => {
      const paths = pathsIn(shapeOfSchema(schema.openAPIV3Schema.properties.spec));
      expect(paths.length).toBeGreaterThan(0);
      expect(paths.filter((path) => !hasPath(known.spec, path))).toEqual([]);
    });
  }
}
