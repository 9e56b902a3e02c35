// Tells from a document's text alone whether it is worth parsing. A wrong yes costs time, and a wrong no a missed
// rename.

/**
 * The only ways in which YAML can spell a word without its letters side by side: an escape, an escaped newline, or
 * base64.
 */
const ENCODED_TEXT = /\\(?:[xuU]0*[2-7][0-9a-fA-F]|[\r\n])|!\S*binary|^%TAG/m;

/** Whether the document may hold any word at all, in a spelling that no search finds. */
export function hasEncodedText(text: string): boolean {
  return ENCODED_TEXT.test(text);
}

/**
 * Whether the document is certainly a CustomResourceDefinition. These name kinds but no object, and can be very large.
 */
export function isCrd(text: string): boolean {
  const kind = /(?:^|\n)kind: +["']?CustomResourceDefinition["']? *(?=\r?\n)/.exec(text);
  if (!kind || !/^(?:---[^\S\n]*)?(?:\s|#[^\n]*\n)*[a-zA-Z]+:/.test(text.slice(0, 4096))) return false;
  // A later duplicate of the key, or a merge, would make it another kind.
  return !/\n(?:kind|["'<?*&!])/.test(text.slice(kind.index + kind[0].length));
}
