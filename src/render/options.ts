// Joins config/ to talos/, which may not import each other: the option `ignore` takes the ids of the rules.
import { ignorableCodes, type Options } from '../config/options.js';
import { readOptionsWith } from '../config/read.js';
import { RULE_IDS } from '../talos/known-rules.js';

/** What `ignore` takes. */
export const IGNORABLE = ignorableCodes(RULE_IDS);

/** Validates the options given in a file, as flags or to the library. `label` says how the user spelled a key. */
export function readOptions(given: unknown, label: (key: string) => string): Partial<Options> {
  return readOptionsWith(RULE_IDS, given, label);
}
