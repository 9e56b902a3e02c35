import { changesOf, isDroppedNull, type FieldChange } from './fields.js';
import { getIn, hasChildren, isObject, samePath, startsWith, type Json } from '../../lib/json.js';
import { hasPlaceholder, originsIn } from '../../lib/placeholder.js';
import { holdsInOrder } from '../../lib/text.js';
import { configTextPaths, withFinalNewlines } from '../../naming/newlines.js';

/** A placeholder matches whatever the live object holds in its place. */
function matchesPlaceholders(live: Json | undefined, rendered: Json | undefined): boolean {
  if (typeof rendered !== 'string' || !hasPlaceholder(rendered)) return false;
  return holdsInOrder(rendered.split(/\0[^\0]*\0/), live === undefined || typeof live === 'object' ? '' : String(live));
}

/** How a live spec differs from a rendered one, apart from defaults, run-time values and final newlines. */
export function liveSpecChanges(kind: string, live: Json | undefined, rendered: Json | undefined): FieldChange[] {
  const specs = [withoutDefaults(kind, live ?? null, rendered), rendered ?? null];
  const [before, after] = specs.map((spec) => withFinalNewlines(kind, spec));
  const all = changesOf(before, after);
  const wholePlaceholders = all.filter(
    (change) => typeof change.after === 'string' && /^\0[^\0]*\0\n?$/.test(change.after),
  );
  const different = all.filter((change) => {
    const isInside = wholePlaceholders.some(
      ({ within, path }) => samePath(within, change.within) && startsWith(change.path, path),
    );
    return !isDroppedNull(change) && !isInside && !matchesPlaceholders(change.before, change.after);
  });
  // If no field differs, a config text that does not match its placeholders differs only in comments or layout.
  const restyled = configTextPaths(kind, after)
    .filter(
      (path) =>
        hasPlaceholder(getIn(after, ...path) as string | undefined) &&
        !matchesPlaceholders(getIn(before, ...path), getIn(after, ...path)),
    )
    .map((path): FieldChange => ({ within: [], path, before: undefined, after: undefined, formattingOnly: true }));
  // A live value may be a secret that a script filled in, also where the render now lacks the field or has moved it in a list.
  const hasRunTime = originsIn(after ?? null).length > 0;
  const mayBeRunTime = ({ path, before: old, after: now }: FieldChange): boolean =>
    old !== undefined &&
    (now === undefined || originsIn(now).length > 0 || path.some((step) => typeof step === 'number'));
  return different.length > 0
    ? different.map((change) => (hasRunTime && mayBeRunTime(change) ? { ...change, wasRunTime: true } : change))
    : restyled;
}

/** Whether the server may fill in fields of this kind. The Talos providers' kinds have no defaults. */
export const hasDefaults = (kind: string): boolean => !kind.startsWith('Talos');

/**
 * A live value without the fields that only the server or a controller has set. In a kind with no defaults, only empty
 * fields go. In any other, a default cannot be told from a field that the chart dropped.
 */
export function withoutDefaults(kind: string, live: Json, rendered: Json | undefined): Json {
  if (Array.isArray(live))
    return hasDefaults(kind)
      ? live.map((item, index) => withoutDefaults(kind, item, getIn(rendered, index) ?? item))
      : live;
  if (!isObject(live)) return live;
  const kept = Object.entries(live).flatMap(([key, value]): [string, Json][] => {
    const counterpart = getIn(rendered, key);
    const rest = withoutDefaults(kind, value, counterpart);
    const isEmpty = rest === '' || (typeof rest === 'object' && !hasChildren(rest));
    return counterpart === undefined && (isEmpty || hasDefaults(kind)) ? [] : [[key, rest]];
  });
  return Object.fromEntries(kept);
}
