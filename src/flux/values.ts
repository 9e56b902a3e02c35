import { unique } from '../base/collections.js';
import { InputError, UsageError } from '../base/errors.js';
import {
  entriesAt,
  getIn,
  isObject,
  listAt,
  stringAt,
  walk,
  type Json,
  type JsonObject,
  type Path,
} from '../base/json.js';
import { inNamespace } from '../kube/identity.js';
import type { Resource } from '../kube/resource.js';
import { readValues } from '../yaml/values.js';
import { withoutEntry, type HelmRelease } from './release.js';
import { assign, readSetPath, readSetValue } from './strvals.js';

/** One entry of `valuesFrom`, looked up. */
export interface ValuesSource {
  label: string;
  isSecret: boolean;
  value: Json;
  targetPath: Path | undefined;
}

export function stringsIn(value: Json): string[] {
  const strings: string[] = [];
  walk(value, (item) => typeof item === 'string' && strings.push(item));
  return strings;
}

/** The decoded entries of a ConfigMap or a Secret. */
export function dataOf({ kind, value }: Resource): Map<string, string> {
  const entries = (key: string, decode: (text: string) => string): [string, string][] =>
    entriesAt(value, key).flatMap(([name, text]) => (typeof text === 'string' ? [[name, decode(text)]] : []));
  const fromBase64 = (text: string): string => Buffer.from(text, 'base64').toString();
  return new Map(
    kind === 'Secret' ? [...entries('data', fromBase64), ...entries('stringData', String)] : entries('data', String),
  );
}

function readValuesText(text: string, label: string): JsonObject {
  try {
    const [values = {}] = readValues(text);
    if (isObject(values)) return values;
    throw new UsageError(`${label} does not hold a mapping of values`);
  } catch (error) {
    throw error instanceof InputError ? new UsageError(`${label}: ${error.message}`) : error;
  }
}

/** With `lenient`, a source that was not supplied is passed over, as an optional one is. */
export function valuesSources(helmRelease: Resource, manifests: readonly Resource[], lenient: boolean): ValuesSource[] {
  return listAt(helmRelease.value, 'spec', 'valuesFrom').flatMap((reference): ValuesSource[] => {
    const [kind, name] = [stringAt(reference, 'kind'), stringAt(reference, 'name')];
    const key = stringAt(reference, 'valuesKey') || 'values.yaml';
    const label = `${kind} ${name}, key ${key}`;
    const candidates = manifests.filter((each) => each.group === '' && each.kind === kind && each.name === name);
    const manifest = inNamespace(candidates, helmRelease.namespace).at(-1);
    if (manifest?.value.sops && !lenient)
      throw new UsageError(`${kind} ${name} is encrypted; give --values-from a decrypted copy`);
    const text = manifest && !manifest.value.sops ? dataOf(manifest).get(key) : undefined;
    if (text === undefined) {
      if (lenient || getIn(reference, 'optional') === true) return [];
      throw new UsageError(`valuesFrom needs ${label}; give its manifest with --values-from`);
    }
    const isSecret = kind === 'Secret';
    const targetPath = stringAt(reference, 'targetPath');
    if (!targetPath) return [{ label, isSecret, value: readValuesText(text, label), targetPath: undefined }];
    const value = getIn(reference, 'literal') === true ? text : readSetValue(text);
    if (value === undefined)
      throw new UsageError(`${label} holds a comma, at which Flux would cut it; write "\\," or set literal: true`);
    return [{ label, isSecret, value, targetPath: readSetPath(targetPath) }];
  });
}

/** Shares the branches that only one side has, as helm-controller does. */
function merged(base: JsonObject, overlay: JsonObject): JsonObject {
  const entries = Object.entries(overlay).map(([key, value]): [string, Json] => {
    const below = getIn(base, key);
    return [key, isObject(below) && isObject(value) ? merged(below, value) : value];
  });
  return { ...base, ...Object.fromEntries(entries) };
}

/**
 * helm-controller merges the inline values in before each `targetPath` and again at the end. A `targetPath` therefore
 * beats them only where it writes into a branch that the merge left shared, and this does the same.
 */
export function composeValues(helmRelease: Resource, sources: readonly ValuesSource[]): JsonObject {
  const given = structuredClone(getIn(helmRelease.value, 'spec', 'values'));
  const inline = isObject(given) ? given : {};
  let result: JsonObject = {};
  for (const { value, targetPath } of structuredClone(sources)) {
    result = merged(result, targetPath ? inline : (value as JsonObject));
    if (targetPath) assign(result, targetPath, value);
  }
  return merged(result, inline);
}

/** All the text that the user has put into a HelmRelease. */
export function ownText(helmRelease: HelmRelease): string {
  return stringsIn(withoutEntry(helmRelease)).join('\n');
}

/** Each `${VAR}` of the values that is still there in `rendered`. A Flux Kustomization's `postBuild` may fill it in. */
export function unsubstituted(helmRelease: HelmRelease, sources: readonly ValuesSource[], rendered: Json): string[] {
  const given = [ownText(helmRelease), ...sources.flatMap(({ value }) => stringsIn(value))].join('\n');
  const result = stringsIn(rendered).join('\n');
  const reaching = [...given.matchAll(/\$\{(\w+)[^}]*\}/g)].filter(([text]) => result.includes(text.slice(1)));
  return unique(reaching.map(([, name]) => `\${${name}}`));
}
