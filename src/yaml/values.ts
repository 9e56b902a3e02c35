import { InputError } from '../base/errors.js';
import type { Json } from '../base/json.js';
import { countNewlines } from '../base/text.js';
import { YamlDocument } from './document.js';
import { splitDocuments } from './split.js';

export interface PlacedDocument {
  start: number;
  document: YamlDocument;
}

/** Every document that is not empty. Throws an InputError that names the line. */
export function readDocuments(text: string): PlacedDocument[] {
  return splitDocuments(text).flatMap(({ start, text: piece }) => {
    try {
      const document = new YamlDocument(piece);
      return document.value === null ? [] : [{ start, document }];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const offset = start + error.offset;
      throw new InputError(error.code, `${error.message} (line ${countNewlines(text, offset) + 1})`, offset);
    }
  });
}

export function readValues(text: string): Json[] {
  return readDocuments(text).map(({ document }) => document.value);
}
