import { getIn, samePath, setIn } from '../base/json.js';
import { withoutFinalNewlines } from '../base/text.js';
import type { Resource } from '../kube/resource.js';
import { configTextPaths } from '../naming/newlines.js';
import { valueAfter, type Renaming } from '../rename/renaming.js';

/** A renaming's resources as the post-renderer emits them. */
export function resourcesAfter(renaming: Renaming): Resource[] {
  const names = new Map(renaming.templates.map(({ resource, name }) => [resource, name]));
  return renaming.resources.map((resource) => ({
    ...resource,
    name: names.get(resource) ?? resource.name,
    value: valueAfter(renaming, resource),
  }));
}

/**
 * The resource as a Helm that drops a document's last newline would apply it; itself, if that changes nothing. A
 * template's own texts are spared, since the post-renderer gives them their newline back.
 */
export function withNewlineDropped(resource: Resource): Resource {
  const { kind, value, blocks, finalScalar: path, host } = resource;
  if (host || path?.[0] !== 'spec' || !blocks.some((block) => samePath(block.path, path))) return resource;
  const text = getIn(value, ...path);
  const isMended = configTextPaths(kind, value.spec).some((inSpec) => samePath(['spec', ...inSpec], path));
  if (typeof text !== 'string' || !text.endsWith('\n') || isMended) return resource;
  return { ...resource, value: setIn(value, path, withoutFinalNewlines(text)) };
}
