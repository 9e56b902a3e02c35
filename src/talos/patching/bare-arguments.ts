import { getIn, isObject, type Json, type Path } from '../../lib/json.js';
import { toPointer } from '../../lib/pointer.js';
import { readPlain } from '../../lib/yaml/scalars.js';
import { legacyDocument, type Config } from '../config.js';

export const ARGUMENT_MAPS: readonly Path[] = [
  ['machine', 'kubelet', 'extraArgs'],
  ...['apiServer', 'controllerManager', 'proxy', 'scheduler', 'etcd'].map((name) => ['cluster', name, 'extraArgs']),
];

/**
 * From 1.13, Talos writes an argument such as "on" or "no" without quotes, and a JSON patch then reads it as a boolean.
 * These operations do the same to a config that a strategic patch has just written.
 */
export function misreadArguments(config: Config): Json[] {
  const misread = (value: Json, path: Path): Json[] => {
    if (Array.isArray(value)) return value.flatMap((item, index) => misread(item, [...path, index]));
    if (isObject(value)) return Object.entries(value).flatMap(([key, item]) => misread(item, [...path, key]));
    const read = typeof value === 'string' && !/^(true|false)$/i.test(value) ? readPlain(value) : undefined;
    return typeof read === 'boolean' ? [{ op: 'replace', path: toPointer(path), value: read }] : [];
  };
  return ARGUMENT_MAPS.flatMap((path) => misread(getIn(legacyDocument(config), ...path) ?? null, path));
}
