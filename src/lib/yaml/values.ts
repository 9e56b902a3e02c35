import { InputError } from '../errors.js';
import type { Json } from '../json.js';
import { countNewlines } from '../text.js';
import { KUBERNETES, type Dialect } from './dialects.js';
import { YamlDocument } from './document.js';
import { splitDocuments, type DocumentText } from './split.js';

/** A document, and the offset in the whole text at which it starts. */
export interface PlacedDocument {
  start: number;
  document: YamlDocument;
}

/** Throws an InputError that names the line of the whole `text`. */
function parse(text: string, piece: DocumentText, dialect: Dialect): YamlDocument {
  try {
    return new YamlDocument(piece.text, dialect);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const offset = piece.start + error.offset;
    throw new InputError(error.code, `${error.message} (line ${countNewlines(text, offset) + 1})`, offset);
  }
}

/** For text that is to be edited: every document that is not empty, with its place. */
export function readDocuments(text: string, dialect = KUBERNETES): PlacedDocument[] {
  return splitDocuments(text)
    .map((piece) => ({ start: piece.start, document: parse(text, piece, dialect) }))
    .filter(({ document }) => document.value !== null);
}

/**
 * For text that is only read: the value of each document, parsed when it is asked for. An empty document is null, and
 * comments before the first `---` are no document.
 */
export function* eachValue(text: string, dialect: Dialect): Generator<Json, void> {
  for (const piece of splitDocuments(text)) {
    const { root, value } = parse(text, piece, dialect);
    if (root !== null || /^---/m.test(piece.text)) yield value;
  }
}

/** The value of every document that is not empty. */
export function readValues(text: string, dialect = KUBERNETES): Json[] {
  return [...eachValue(text, dialect)].filter((value) => value !== null);
}
