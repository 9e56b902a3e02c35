import { getIn, listAt, samePath, setIn, stringAt, type Json, type Path } from '../lib/json.js';
import { pinnedNewlines, type Pin } from '../config/pins.js';
import type { Resource } from '../lib/kube/resource.js';
import { withoutFinalNewlines } from '../lib/text.js';

const CONFIG = ['template', 'spec'];

/** The strings of a spec that hold a machine config or a patch. */
export function configTextPaths(kind: string, spec: Json | undefined): Path[] {
  if (kind !== 'TalosConfigTemplate') return [];
  const patches = [...CONFIG, 'strategicPatches'];
  return [[...CONFIG, 'data'], ...listAt(spec, ...patches).map((_, index) => [...patches, index])];
}

/** `path` starts at the object. */
export function isConfigText({ kind, value }: Resource, path: Path | undefined): boolean {
  return configTextPaths(kind, value.spec).some((inSpec) => samePath(['spec', ...inSpec], path));
}

/** Helm versions disagree on the last newline of these strings, so each ends in exactly one, or as a pin says. */
export function withFinalNewlines(kind: string, spec: Json, pin?: Pin): Json {
  return configTextPaths(kind, spec).reduce((result, path) => {
    const text = getIn(result, ...path);
    const ending = '\n'.repeat(pin ? pinnedNewlines(pin, ...path.slice(CONFIG.length)) : 1);
    return typeof text === 'string' && text !== '' ? setIn(result, path, withoutFinalNewlines(text) + ending) : result;
  }, spec);
}

/** The string that ends a resource's document. Any style counts, since Helm 4 may turn a `|` block into a quoted string. */
export function finalBlockOf({ value, finalScalar: path }: Resource): { path: Path; value: string } | undefined {
  const text = path && stringAt(value, ...path);
  return path && text ? { path, value: text } : undefined;
}

/** What a pin has to record so that this template, and its Job, are emitted exactly as they are. */
export function finalNewlinesOf({ kind, value: { spec }, host }: Resource): NonNullable<Pin['newlines']> {
  const [data, ...patches] = configTextPaths(kind, spec).map((path) => stringAt(spec, ...path));
  const job = host && finalBlockOf(host.workload)?.value;
  const count = (text = ''): number => text.length - withoutFinalNewlines(text).length;
  return {
    ...(data && { data: count(data) }),
    ...(patches.length > 0 && { strategicPatches: patches.map(count) }),
    ...(job?.endsWith('\n') && { job: count(job) }),
  };
}
