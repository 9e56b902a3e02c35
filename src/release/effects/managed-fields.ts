// The API server's record of who wrote which field of a live object: `metadata.managedFields`.
import {
  entriesAt,
  equal,
  getIn,
  hasChildren,
  isObject,
  listAt,
  stringAt,
  type Json,
  type Path,
} from '../../lib/json.js';
import type { Resource } from '../../lib/kube/resource.js';

const DEPLOYERS = /^(helm|argocd|kustomize-controller)/;

/** The deployer's entry, and the rest. Among several deployers, or none that we know, it is whoever wrote most of the spec. */
export function writersOf({ value }: Resource): { deployer: Json | undefined; others: Json[] } {
  const size = (entry: Json): number => JSON.stringify(getIn(entry, 'fieldsV1', 'f:spec') ?? 0).length;
  const isKnown = (entry: Json): number => Number(size(entry) > 1 && DEPLOYERS.test(stringAt(entry, 'manager') ?? ''));
  const [deployer, ...others] = listAt(value, 'metadata', 'managedFields').toSorted(
    (left, right) => isKnown(right) - isKnown(left) || size(right) - size(left),
  );
  return { deployer, others };
}

/** Whether an entry records that its manager wrote this field. */
export const hasWritten = (entry: Json | undefined, path: Path): boolean =>
  getIn(entry, 'fieldsV1', ...path.map((step) => `f:${step}`)) !== undefined;

/** Who has written a field: Helm alone, somebody else too, or nobody, as when a webhook has filled it in. */
export function writerOf({ value }: Resource, path: Path): 'helm' | 'other' | undefined {
  const writers = listAt(value, 'metadata', 'managedFields').filter((entry) => hasWritten(entry, path));
  if (writers.length === 0) return undefined;
  return writers.every((entry) => stringAt(entry, 'manager')?.startsWith('helm')) ? 'helm' : 'other';
}

/** A value that a webhook or a conversion may leave out when it writes the object again. */
export const isZeroValue = (value: Json | undefined): boolean =>
  value === '' || value === 0 || value === false || (typeof value === 'object' && !hasChildren(value));

/**
 * The object that an entry's `fieldsV1` describes: `{"f:spec": {"f:replicas": {}}}` gives `{spec: {replicas: 3}}`. An entry
 * holds no values, so they are the live ones. A field that the live object lacks, or has elsewhere, is `true`.
 */
export function ownedFields(fields: Json | undefined, live: Json | undefined, rendered: Json | undefined): Json {
  const children = entriesAt(fields).filter(([key]) => /^[fk]:/.test(key));
  if (children.length === 0) return live ?? (isZeroValue(rendered) ? (rendered ?? null) : true);
  if (children.some(([key]) => key.startsWith('f:'))) {
    const named = children.map(([key, child]) => [key.slice(2), child] as const);
    return Object.fromEntries(
      named.map(([key, child]) => [key, ownedFields(child, getIn(live, key), getIn(rendered, key))]),
    );
  }
  // The items of a list are named by their keys: `k:{"name":"blue"}`.
  return children.map(([key, child]) => {
    const identity = JSON.parse(key.slice(2)) as Record<string, Json>;
    const itemOf = (list: Json | undefined): Json | undefined =>
      listAt(list).find((item) => Object.entries(identity).every(([name, value]) => equal(getIn(item, name), value)));
    const item = ownedFields(child, itemOf(live), itemOf(rendered));
    return { ...(isObject(item) && item), ...identity };
  });
}
