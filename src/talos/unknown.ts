import { formatPath, isObject, type Json, type Path } from '../lib/json.js';
import { hasPlaceholder, replacePlaceholders } from '../lib/placeholder.js';
import { shownPath } from '../lib/secrets/show.js';

// A value is unknown if it holds a placeholder: the provider generates it, or a Job's shell fills it in at run time.

/** Whether the value is a placeholder, which may turn out to be a list or a mapping too. */
export function isUnknown(value: Json | undefined): value is `${string}\0${string}` {
  return typeof value === 'string' && hasPlaceholder(value);
}

/** Whether a key or an item that we cannot find may still be there at run time. */
export function mayHaveUnknownChild(value: Json | undefined): boolean {
  if (Array.isArray(value)) return value.some(isUnknown);
  return isObject(value) ? isUnknown(Object.keys(value).join()) : isUnknown(value);
}

export function containsUnknown(value: Json | undefined): boolean {
  return (
    mayHaveUnknownChild(value) ||
    (typeof value === 'object' && value !== null && Object.values(value).some(containsUnknown))
  );
}

/** Text for a message. It hides where placeholders come from, since that may be a command that holds a credential. */
export function printable(text: string): string {
  return replacePlaceholders(text, () => '${…}');
}

/** A path in a machine config, for a message. Give the `value` at its end where that is at hand. */
export function printablePath(path: Path, value?: Json): string {
  const steps = shownPath(path, {}, value);
  return formatPath(steps.map((step) => (typeof step === 'string' ? printable(step) : step)));
}
