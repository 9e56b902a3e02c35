// Which fields an object can have in one cluster, by the CRDs that are installed there.
import { entriesAt, listAt, mapEntries, stringAt, type Json } from '../../lib/json.js';
import { groupOf } from '../../lib/kube/identity.js';
import type { Resource } from '../../lib/kube/resource.js';
import { splitDocuments } from '../../lib/yaml/split.js';
import { typeKey, typeKeyOf } from './known.js';
import { ANY, has, mapMappings, objectWith, shapeOfSchema, type Shape } from './shape.js';

/** By `typeKey`. A type is missing if the cluster does not serve it, or did not say. */
export type ServedShapes = ReadonlyMap<string, Shape>;

/** The kinds of one API version, such as `cluster.x-k8s.io/v1beta2`, from the server's OpenAPI document for it. */
export function shapesIn(apiVersion: string, document: Json | undefined): [string, Shape][] {
  return entriesAt(document, 'components', 'schemas').flatMap(([, schema]) =>
    listAt(schema, 'x-kubernetes-group-version-kind')
      .filter((type) => `${stringAt(type, 'group')}/${stringAt(type, 'version')}` === apiVersion)
      .map((type): [string, Shape] => {
        const shape = shapeOfSchema(schema);
        return [typeKey(apiVersion, stringAt(type, 'kind') ?? ''), shape && objectWith(shape)];
      }),
  );
}

/** An object without the fields that the server would drop. */
export function asStored(resource: Resource, served: ServedShapes | undefined): Resource {
  const value = mapMappings(resource.value, served?.get(typeKeyOf(resource)) ?? ANY, (mapping, known) =>
    mapEntries(mapping, (child, key) => (has(known, key) ? child : undefined)),
  );
  return value === resource.value ? resource : { ...resource, value };
}

/** The shapes that still hold once a stream is applied. A CRD in it may give the kinds of its group other fields. */
export function shapesAfter(stream: string, served: ServedShapes): ServedShapes {
  if (!stream.includes('CustomResourceDefinition')) return served;
  const crds = splitDocuments(stream).filter(({ text }) => /kind\W+CustomResourceDefinition/.test(text));
  return new Map([...served].filter(([key]) => !crds.some(({ text }) => text.includes(`.${groupOf(key)}`))));
}
