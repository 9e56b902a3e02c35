import type { JsonObject } from '../base/json.js';
import { ConfigFailure, NEWEST_KNOWN, type Config, type Minor } from './config.js';
import { applyDeletion } from './deletion.js';
import { checkDistinct, encodeConfig, identityOf, shapeOf, titleOf } from './documents.js';
import { applyJsonPatch } from './json-patch.js';
import { decodeConfig } from './load.js';
import { mergeDocument } from './merge.js';
import { readPatch } from './patch-text.js';
import { isUnknown } from './unknown.js';

function missingDocument(wanted: JsonObject, present: Iterable<string>): ConfigFailure {
  const doubt = [identityOf(wanted), ...present].some(isUnknown);
  return new ConfigFailure(doubt ? 'unknowable' : 'does-not-apply', `"$patch: delete" finds no ${titleOf(wanted)}`);
}

/** As in Talos, a text that holds a list of operations is not followed by the strict parse: see `checkLoadable`. */
export function applyStrategicPatch(config: Config, text: string, library: Minor): Config {
  const patch = readPatch(text, library);
  if ('operations' in patch) return applyJsonPatch(config, patch.operations);

  const documents = new Map(decodeConfig(config, library).map((document) => [identityOf(document), document]));
  const added = new Set<string>();
  for (const { document, deletion } of patch.actions) {
    const identity = identityOf(document);
    const target = documents.get(identity);
    if (!deletion) {
      if (!target) added.add(identity);
      documents.set(identity, target ? mergeDocument(target, document, shapeOf(target), library) : document);
    } else if (!target || (added.has(identity) && library <= NEWEST_KNOWN)) {
      // Up to 1.13 Talos panics here, or writes a config that it cannot load. It does not see what this patch added.
      if (library <= NEWEST_KNOWN) throw missingDocument(document, documents.keys());
    } else if (deletion.path.length === 0) documents.delete(identity);
    else documents.set(identity, applyDeletion(target, deletion, library));
  }
  const result = encodeConfig([...documents.values()]);
  checkDistinct(result);
  return result;
}
