import { isObject } from '../../base/json.js';
import { readDocuments, type PlacedDocument } from '../../yaml/values.js';
import type { Typed } from './move.js';
import { Refusal } from './tree.js';

export interface Input {
  legacy?: PlacedDocument;
  /** Where the last document that is a `$patch` directive ends. */
  deletionsEnd?: number;
  typed: (PlacedDocument & { value: Typed })[];
}

const LEGACY_KEYS = ['version', 'machine', 'cluster', 'debug', 'persist'];

/** Sorts the documents of a machine config or a strategic patch, and refuses anything else. */
export function readInput(text: string): Input {
  const documents = readDocuments(text);
  if (documents.length === 0) throw new Refusal('the input is empty');
  const input: Input = { typed: [] };
  for (const placed of documents) {
    const { value, root } = placed.document;
    const refusal = (message: string): Refusal => new Refusal(message, placed.start + (root?.range[0] ?? 0));
    if (Array.isArray(value))
      throw refusal('this is a list, like a JSON patch; apply it, and migrate the patched config');
    if (!isObject(value)) throw refusal('this is not a machine config or a strategic patch');
    if (typeof value.kind === 'string') {
      if (value.apiVersion !== 'v1alpha1') {
        throw refusal(
          'this is not a Talos document, whose apiVersion is v1alpha1; from a manifest, pass just the config or patch',
        );
      }
      // A document that a patch deletes leaves its name free.
      if (value.$patch === undefined) input.typed.push({ ...placed, value: value as Typed });
      else input.deletionsEnd = placed.start + placed.document.text.length;
    } else if (!Object.keys(value).every((key) => LEGACY_KEYS.includes(key))) {
      throw refusal(
        `this is not a machine config or a strategic patch: a document has a kind, or only ${LEGACY_KEYS.join(', ')}`,
      );
    } else if (input.legacy) {
      throw refusal(
        'this is a second document without a kind, which Talos refuses; migrate one config or patch at a time',
      );
    } else {
      input.legacy = placed;
    }
  }
  return input;
}
