import { isInvalidYaml } from '../base/errors.js';
import { isObject, mapStrings, type Json } from '../base/json.js';
import { hasPlaceholder } from '../base/placeholder.js';
import { placeholdersToTokens, tokensToPlaceholders } from '../base/tokens.js';
import { readValues } from '../yaml/values.js';
import { ConfigFailure } from './config.js';
import { mapEntries } from './share.js';
import { spellingOf, talosDocuments, untyped } from './yaml.js';

/** The documents of a machine config or a patch, with any placeholders kept. Undefined if it is not YAML. */
export function readConfigText(text: string): Json[] | undefined {
  try {
    if (!hasPlaceholder(text)) return readValues(text);
    return readValues(placeholdersToTokens(text)).map((value) => mapStrings(value, tokensToPlaceholders));
  } catch (error) {
    if (isInvalidYaml(error)) return undefined;
    throw error;
  }
}

/** As `readConfigText`, but a bare `1.10` stays apart from `1.1`, as in Talos. Undefined for what Talos cannot read. */
export function readConfigSpelling(text: string): Json[] | undefined {
  const spelled = (value: Json): Json => {
    if (Array.isArray(value)) return value.map(spelled);
    if (isObject(value)) return mapEntries(value, spelled);
    if (value === null) return null;
    const typed = untyped(value);
    return typeof typed === 'number' && String(typed) !== spellingOf(value) ? spellingOf(value) : typed;
  };
  try {
    return [...talosDocuments(text)].filter((document) => document !== null).map(spelled);
  } catch (error) {
    if (error instanceof ConfigFailure) return undefined;
    throw error;
  }
}
