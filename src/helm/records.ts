import { gunzipSync } from 'node:zlib';
import { groupBy } from '../base/collections.js';
import { UsageError } from '../base/errors.js';
import { listAt, stringAt, type Json } from '../base/json.js';
import { LIMITS } from '../base/limits.js';
import { keyOf } from '../kube/identity.js';
import type { Resource } from '../kube/resource.js';

export interface ReleaseId {
  name: string;
  namespace: string;
}

export interface StoredRelease extends ReleaseId {
  /** Of its latest revision. */
  status: string;
  /** Those of its latest and its deployed revisions, hooks included; undefined when one cannot be decoded. */
  manifests: string[] | undefined;
}

const labelOf = ({ value }: Resource, key: string): string => stringAt(value, 'metadata', 'labels', key) ?? '';

/** Helm 3 and 4 both store gzipped JSON in base64, which a Secret encodes once more. */
function unpack({ kind, value }: Resource): Json | undefined {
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
  const revisions = records.filter((each) => each === latest || labelOf(each, 'status') === 'deployed').map(unpack);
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

/** Selects the Secrets and ConfigMaps that hold each release's latest and deployed revisions. */
export const CURRENT_RECORDS = 'owner=helm,status!=superseded';

export function releasesIn(records: readonly Resource[]): StoredRelease[] {
  const byRelease = groupBy(records, (each) => keyOf({ ...each, name: labelOf(each, 'name') }));
  return [...byRelease.values()].map(releaseOf);
}

/** Helm's own rule. Any other name would pass for a release that is not installed yet. */
export function checkReleaseName(name: string): void {
  if (!/^[a-z0-9]([a-z0-9.-]{0,51}[a-z0-9])?$/.test(name))
    throw new UsageError(`"${name}" cannot be the name of a Helm release`);
}
