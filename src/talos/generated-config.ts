import { memoized } from '../lib/collections.js';
import type { JsonObject } from '../lib/json.js';
import type { Config, MachineType, Minor } from './config.js';
import { readFieldPath, withEntry } from './schema/field-paths.js';
import type { GeneratedChanges } from './version.js';
import { VERSIONS } from './versions/all.js';

type Entries = [string, JsonObject[string]][];

function edited(value: JsonObject, [key, ...rest]: string[], edit: (entries: Entries) => Entries): JsonObject {
  if (key === undefined) return Object.fromEntries(edit(Object.entries(value)));
  return { ...value, [key]: edited(value[key] as JsonObject, rest, edit) };
}

function withChanges([first = {}, ...typed]: Config, { set = {}, remove = [], documents }: GeneratedChanges): Config {
  let legacy = first;
  for (const [text, value] of Object.entries(set)) {
    const path = readFieldPath(text);
    legacy = edited(legacy, path.parents, (entries) => withEntry(entries, path, value));
  }
  for (const { parents, name } of remove.map(readFieldPath)) {
    legacy = edited(legacy, parents, (entries) => entries.filter(([key]) => key !== name));
  }
  return [legacy, ...(documents?.(typed) ?? typed)];
}

/** What the bootstrap provider generates. A contract newer than we know gets the config of the newest that we do. */
export const generatedConfig = memoized(
  (type: MachineType, contract: Minor): Config =>
    VERSIONS.filter(({ minor }) => minor <= contract).reduce<Config>(
      (config, version) => withChanges(config, version.generatedConfig?.(type) ?? {}),
      [],
    ),
  (type, contract) => `${type} ${contract}`,
);
