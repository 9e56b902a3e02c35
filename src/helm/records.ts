import { gunzipSync } from 'node:zlib';
import { groupBy } from '../base/collections.js';
import { listAt, stringAt, type Json } from '../base/json.js';
import { LIMITS } from '../base/limits.js';
import type { Resource } from '../kube/resource.js';
import type { ApiType, Cluster, Scope } from '../adapters/kubectl.js';

export interface StoredRelease {
  name: string;
  namespace: string;
  /** Of its latest revision. */
  status: string;
  /** Those of its latest and its deployed revisions, hooks included; undefined when one cannot be decoded. */
  manifests: string[] | undefined;
}

const labelOf = ({ value }: Resource, key: string): string => stringAt(value, 'metadata', 'labels', key) ?? '';

/** Helm 3 and 4 both store gzipped JSON in base64, which a Secret encodes once more. */
function decode({ kind, value }: Resource): Json | undefined {
  const stored = stringAt(value, 'data', 'release') ?? '';
  const text = kind === 'Secret' ? Buffer.from(stored, 'base64').toString() : stored;
  try {
    const json = gunzipSync(Buffer.from(text, 'base64'), { maxOutputLength: LIMITS.inputBytes });
    return JSON.parse(json.toString()) as Json;
  } catch {
    // The error could quote the release's values.
    return undefined;
  }
}

function releaseOf(records: [Resource, ...Resource[]]): StoredRelease {
  const [latest] = records.sort((left, right) => Number(labelOf(right, 'version')) - Number(labelOf(left, 'version')));
  const revisions = records.filter((each) => each === latest || labelOf(each, 'status') === 'deployed').map(decode);
  const manifests = revisions.flatMap((revision) =>
    [revision, ...listAt(revision, 'hooks')].map((part) => stringAt(part, 'manifest') ?? ''),
  );
  return {
    name: labelOf(latest, 'name'),
    // Flux can store a release away from the namespace that it is installed in.
    namespace: stringAt(revisions[0], 'namespace') ?? latest.namespace ?? '',
    status: labelOf(latest, 'status') || 'unknown',
    // Helm leaves an empty manifest out, so the name is what shows that the format is the one we know.
    manifests: revisions.every((revision) => stringAt(revision, 'name')) ? manifests : undefined,
  };
}

/** Reads Helm's own records, in one call however many releases there are. `stores` are Secrets and ConfigMaps. */
export async function listReleases(
  cluster: Cluster,
  stores: readonly ApiType[],
  scope: Scope,
): Promise<StoredRelease[]> {
  const records = await cluster.list(stores, scope, '--selector=owner=helm,status!=superseded');
  return [...groupBy(records, (each) => `${each.kind}/${each.namespace}/${labelOf(each, 'name')}`).values()].map(
    releaseOf,
  );
}
