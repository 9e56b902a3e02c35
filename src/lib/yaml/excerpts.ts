// Locating an edit takes the slow parser, and most edits touch a line or two. So it is given only the entries that
// change: for a new `spec.template.name`, the line of `name`. A property test holds the splices to be the same.
import { equal, getIn, isObject, type Json } from '../json.js';
import { YamlDocument } from './document.js';
import { REMOVED, splicesFor } from './rewrite.js';
import type { SkimmedEntry, Skimmed } from './skim.js';
import { lineStart, shifted, type Splice } from './splice.js';

/** What `splicesFor` gives for the whole of a text that has been skimmed. */
export function splicesForSkimmed(text: string, skimmed: Skimmed, wanted: Json): Splice[] {
  /** Only a mapping that starts on the line of its dash shows where an item starts. */
  const isPlaced = ({ step, offset, inner }: SkimmedEntry): boolean =>
    typeof step === 'string' ||
    (typeof inner[0]?.step === 'string' && /^ *- +["']?$/.test(text.slice(lineStart(text, offset ?? 0), offset)));

  /** Whether a collection keeps all its entries and gains none, so that each can be edited alone. */
  const keepsEntries = (entries: readonly SkimmedEntry[], before: Json | undefined, after: Json): boolean =>
    entries.length > 0 &&
    (Array.isArray(before) ? Array.isArray(after) : isObject(after)) &&
    Object.keys(after ?? {}).length === entries.length &&
    entries.every((entry) => isPlaced(entry) && ![undefined, REMOVED as Json].includes(getIn(after, entry.step)));

  const inEntries = (entries: readonly SkimmedEntry[], lastEnd: number, before: Json, after: Json): Splice[] =>
    entries.flatMap(({ step, offset = 0, inner }, index) => {
      const [old, value] = [getIn(before, step) as Json, getIn(after, step) as Json];
      if (equal(old, value)) return [];
      const next = entries[index + 1]?.offset;
      const end = next === undefined ? lastEnd : lineStart(text, next);
      if (keepsEntries(inner, old, value)) return inEntries(inner, end, old, value);
      const start = lineStart(text, offset);
      const lines = text.slice(start, end);
      // Without its dash, the first key of an item reads like any other.
      const [excerpt, whole] =
        typeof step === 'string' ? [lines.replace(/^( *)-(?= )/, '$1 '), { [step]: value }] : [lines, [value]];
      return splicesFor(new YamlDocument(excerpt), whole).map((splice) => shifted(splice, start));
    });

  return keepsEntries(skimmed.entries, skimmed.value, wanted)
    ? inEntries(skimmed.entries, text.length, skimmed.value, wanted)
    : splicesFor(new YamlDocument(text), wanted);
}
