// Locating an edit takes the slow parser, and most edits touch a line or two. So it is given only the entries that
// change: for a new `spec.template.name`, the line of `name`. A property test holds the splices to be the same.
import { equal, isObject, type Json, type JsonObject } from '../base/json.js';
import { YamlDocument } from './document.js';
import { REMOVED, splicesFor } from './rewrite.js';
import type { SkimmedEntry, Skimmed } from './skim.js';
import { shifted, type Splice } from './splice.js';

/** Whether a mapping keeps all its keys and gains none, so that each of its entries can be edited alone. */
function keepsKeys(entries: readonly SkimmedEntry[], wanted: Json): wanted is JsonObject {
  return (
    entries.length > 0 &&
    isObject(wanted) &&
    Object.keys(wanted).length === entries.length &&
    entries.every(({ key }) => Object.hasOwn(wanted, key) && wanted[key] !== REMOVED)
  );
}

/** What `splicesFor` gives for the whole of a text that has been skimmed. */
export function splicesForSkimmed(text: string, skimmed: Skimmed, wanted: Json): Splice[] {
  const inExcerpt = (start: number, end: number, value: Json): Splice[] =>
    splicesFor(new YamlDocument(text.slice(start, end)), value).map((splice) => shifted(splice, start));

  const inEntries = (
    entries: readonly SkimmedEntry[],
    lastEnd: number,
    before: JsonObject,
    after: JsonObject,
  ): Splice[] =>
    entries.flatMap(({ key, start, inner }, index) => {
      const value = after[key] as Json;
      if (equal(before[key], value)) return [];
      const end = entries[index + 1]?.start ?? lastEnd;
      return keepsKeys(inner, value)
        ? inEntries(inner, end, before[key] as JsonObject, value)
        : inExcerpt(start, end, { [key]: value });
    });

  return keepsKeys(skimmed.entries, wanted)
    ? inEntries(skimmed.entries, text.length, skimmed.value as JsonObject, wanted)
    : inExcerpt(0, text.length, wanted);
}
