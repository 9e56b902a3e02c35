// How one patch of a kustomize post-renderer is written.
import type { Json, JsonObject } from '../../lib/json.js';
import { escapeRegExp } from '../../lib/text.js';
import { flowText } from '../../lib/yaml/write.js';

/** With no "$" in it, no `postBuild` substitution can touch a patch. Every string is in double quotes. */
const line = (value: Json): string => `${flowText(value).replaceAll('$', '\\u0024')}\n`;

/** The fields of a patch's target are regular expressions. This one matches only `text`, and holds no "$". */
export const exactly = (text: string): string => escapeRegExp(text).replaceAll('\\$', '\\x24');

/** As YAML, not JSON: kustomize would otherwise compare `<`, `>` and `&` by how they are escaped. */
export function jsonPatch(target: JsonObject, operations: readonly JsonObject[]): JsonObject[] {
  return operations.length === 0
    ? []
    : [{ target, patch: operations.map((operation) => `- ${line(operation)}`).join('') }];
}

export function mappingText(mapping: JsonObject): string {
  return Object.entries(mapping)
    .map(([key, value]) => `${line(key).trimEnd()}: ${line(value)}`)
    .join('');
}

/** The target says which objects are meant; this patch's own identity is ignored. */
export function mergePatch(target: JsonObject, body: JsonObject): JsonObject {
  const whole = { apiVersion: 'v1', kind: 'Any', ...body, metadata: { name: 'any', ...(body.metadata as JsonObject) } };
  return { target, patch: mappingText(whole) };
}
