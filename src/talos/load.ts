import { getIn, type JsonObject } from '../base/json.js';
import { ConfigFailure, NEWEST_KNOWN, type Config, type Minor } from './config.js';
import { asDocument, checkDistinct, decodeDocument, encodeConfig, titleOf } from './documents.js';
import { configDocuments } from './text.js';

/** Before this, the provider reads the first document only, and drops the keys that it does not know. */
const STRICT_SINCE: Minor = 5;

export function decodeConfig(config: Config, library: Minor, dropsUnknownKeys = false): Config {
  if (config.length === 0) throw new ConfigFailure('invalid', 'there is no document');
  const documents = config.map((document) => decodeDocument(document, library, dropsUnknownKeys));
  checkDistinct(documents);
  return documents;
}

/** `data` as the provider hands it on: parsed, and written back. */
export function loadConfig(text: string, library: Minor): Config {
  const lenient = library < STRICT_SINCE;
  const values = [...configDocuments(text)].filter((value) => value !== null);
  return encodeConfig(decodeConfig((lenient ? values.slice(0, 1) : values).map(asDocument), library, lenient));
}

/** Talos takes such a rule in a patch, but writes it back as `Protocol(0)`, which it cannot read. */
function lacksProtocol(document: JsonObject): boolean {
  return document.kind === 'NetworkRuleConfig' && getIn(document, 'portSelector', 'protocol') === '';
}

/** The strict parse that follows a JSON patch, and that the node makes of the finished config. */
export function checkLoadable(config: Config, library: Minor): void {
  const rule = decodeConfig(config, library).find(lacksProtocol);
  if (rule && library <= NEWEST_KNOWN)
    throw new ConfigFailure('invalid', `${titleOf(rule)} has no portSelector.protocol`);
}
