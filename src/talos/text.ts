import { isInvalidYaml } from '../lib/errors.js';
import { mapStrings, type Json } from '../lib/json.js';
import { hasPlaceholder } from '../lib/placeholder.js';
import { placeholdersToTokens, tokensToPlaceholders } from '../lib/tokens.js';
import { asSpelled, KUBERNETES, TALOS, type Dialect } from '../lib/yaml/dialects.js';
import { eachValue } from '../lib/yaml/values.js';
import { ConfigFailure } from './config.js';

/** The documents of a machine config or a patch, each read when it is asked for. An empty one is null. */
export function* configDocuments(text: string, dialect = TALOS): Generator<Json, void> {
  try {
    yield* eachValue(placeholdersToTokens(text), dialect);
  } catch (error) {
    if (!isInvalidYaml(error)) throw error;
    // A placeholder may stand for whole lines, and so mend the text.
    throw new ConfigFailure(hasPlaceholder(text) ? 'unknowable' : 'invalid', error.message);
  }
}

function documentsIfReadable(text: string, dialect: Dialect): Json[] | undefined {
  try {
    return [...configDocuments(text, dialect)].filter((document) => document !== null);
  } catch (error) {
    if (error instanceof ConfigFailure) return undefined;
    throw error;
  }
}

/** For showing and comparing. Undefined for what Talos cannot read. */
export function readConfigSpelling(text: string): Json[] | undefined {
  return documentsIfReadable(text, TALOS)?.map(asSpelled);
}

/** For finding secrets, also in inline manifests and in text that Talos refuses: the more lenient dialect. */
export function readConfigText(text: string): Json[] | undefined {
  return documentsIfReadable(text, KUBERNETES)?.map((document) => mapStrings(document, tokensToPlaceholders));
}
