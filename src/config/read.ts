import { UsageError } from '../lib/errors.js';
import { isObject } from '../lib/json.js';
import { withSuggestion } from '../lib/text.js';
import { OPTION_KEYS, OPTIONS, type Option, type Options } from './options.js';

function readValue({ type }: Option, value: unknown, label: string, ruleIds: readonly string[]): unknown {
  const issues = type.schema(ruleIds).safeParse(value).error?.issues ?? [];
  // A misspelt key is also a missing one, and the misspelling is the better thing to report.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  if (!issue) return type.convert(value);
  const [index] = issue.path;
  // The message about a list of strings quotes the item, so it needs no position.
  const entry = typeof index === 'number' && !type.isList ? ` entry ${index + 1}` : '';
  throw new UsageError(`${label}${entry} ${issue.message}`);
}

/** Validates options. A null value counts as not given. Callers use `readOptions`, which knows the rules' ids. */
export function readOptionsWith(
  ruleIds: readonly string[],
  given: unknown,
  label: (key: string) => string,
): Partial<Options> {
  if (!isObject(given)) throw new UsageError('options must be a mapping of keys to values');
  const options: Record<string, unknown> = {};
  for (const [name, value] of Object.entries<unknown>(given)) {
    const key = OPTION_KEYS.find((each) => each === name);
    if (!key) throw new UsageError(withSuggestion(`${label(name)} is not an option`, name, OPTION_KEYS));
    if (value !== undefined && value !== null) options[key] = readValue(OPTIONS[key], value, label(key), ruleIds);
  }
  return options;
}
