// helm-controller retries a failed upgrade only while the chart's version or the values differ from those of the last
// release. If nothing but `postRenderers` changed, it tries once, and then reports Ready=True with nothing applied.
// So a digest of the entry goes into the values: a new entry is then a change of values too.
import { createHash } from 'node:crypto';
import { getIn, isObject, mapEntries, setIn, type Json, type JsonObject } from '../../lib/json.js';
import { flowText } from '../../lib/yaml/write.js';
import type { HelmRelease } from './release.js';

export const DIGEST_KEY = 'talosHashEntry';

export const entryDigest = (entry: JsonObject): string =>
  `sha256-${createHash('sha256').update(flowText(entry)).digest('hex').slice(0, 12)}`;

export const committedDigest = ({ resource }: HelmRelease): Json | undefined =>
  getIn(resource.value, 'spec', 'values', DIGEST_KEY);

/** A HelmRelease whose values hold this digest, or none. */
export function withDigest(helmRelease: JsonObject, digest: string | undefined): JsonObject {
  const values = getIn(helmRelease, 'spec', 'values');
  if (digest !== undefined)
    return setIn(helmRelease, ['spec', 'values'], { ...(isObject(values) && values), [DIGEST_KEY]: digest });
  if (!isObject(values)) return helmRelease;
  const rest = mapEntries(values, (value, key) => (key === DIGEST_KEY ? undefined : value));
  return setIn(helmRelease, ['spec', 'values'], rest);
}
