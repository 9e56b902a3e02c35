// How one patch of a kustomize post-renderer is written.
import type { Json, JsonObject } from '../../lib/json.js';
import { escapeRegExp } from '../../lib/text.js';
import { flowText } from '../../lib/yaml/write.js';

/** With no "$" in it, no `postBuild` substitution can touch a patch. Every string is in double quotes. */
const line = (value: Json): string => `${flowText(value).replaceAll('$', '\\u0024')}\n`;

/** The fields of a patch's target are regular expressions. This one matches only `text`, and holds no "$". */
export const exactPattern = (text: string): string => escapeRegExp(text).replaceAll('\\$', '\\x24');

/** A JSON Patch, written as YAML. In JSON text, kustomize would compare `<`, `>` and `&` by how they are escaped. */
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

/** A strategic merge patch. kustomize requires a kind and a name in it, but selects objects by the target alone. */
export function mergePatch(target: JsonObject, body: JsonObject): JsonObject {
  const whole = { apiVersion: 'v1', kind: 'Any', ...body, metadata: { name: 'any', ...(body.metadata as JsonObject) } };
  return { target, patch: mappingText(whole) };
}
