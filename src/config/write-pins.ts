import { isObject, listAt, type JsonObject } from '../lib/json.js';
import { keyInAnyGroup } from '../lib/kube/identity.js';
import { splicesFor } from '../lib/yaml/rewrite.js';
import { applySplices, shifted } from '../lib/yaml/splice.js';
import { readDocuments } from '../lib/yaml/values.js';
import { blockLines } from '../lib/yaml/write.js';
import type { Pin } from './pins.js';

/** The config file with these pins in place of any earlier ones for the same templates. Comments stay. */
export function withPins(config: string, pins: readonly Pin[]): string {
  const [first] = readDocuments(config);
  const options = first && isObject(first.document.value) ? first.document.value : {};
  const merged = new Map(
    [...listAt(options, 'pins'), ...(pins as unknown as JsonObject[])].map((pin) => [
      keyInAnyGroup(pin as unknown as Pin),
      pin,
    ]),
  );
  const wanted = { ...options, pins: [...merged.values()] };
  if (!first) {
    const eol = config.includes('\r\n') ? '\r\n' : '\n';
    return config + (/[^\n\uFEFF]$/.test(config) ? eol : '') + blockLines(wanted).join(eol) + eol;
  }
  const splices = splicesFor(first.document, wanted);
  return applySplices(
    config,
    splices.map((splice) => shifted(splice, first.start)),
  );
}
