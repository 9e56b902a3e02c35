import { distance } from 'fastest-levenshtein';
import { UsageError } from '../../lib/errors.js';
import { equal, isObject, type Json } from '../../lib/json.js';
import { matchesGlob } from '../../lib/text.js';
import { DEFAULT_OPTIONS, type Options } from '../../config/options.js';
import { readOptions } from '../../render/options.js';

const KEYS = ['kinds', 'external', 'hashLength', 'keep', 'argocd', 'ignore', 'pins'] as const;

/** The options that an embedded chart holds. The release namespace is Helm's to give, and warnings are `check`'s. */
export interface Settings extends Pick<Options, (typeof KEYS)[number]> {
  /** Adopt and carry the release's live templates. */
  lookup: boolean;
}

export const SETTINGS_FILE = 'templates/talos-hash/_settings.tpl';

export function settingsFrom(...sources: readonly Partial<Settings>[]): Settings {
  const all = Object.assign({ ...DEFAULT_OPTIONS, lookup: true }, ...sources) as Settings;
  return Object.fromEntries([...KEYS, 'lookup' as const].map((key) => [key, all[key]])) as unknown as Settings;
}

/** JSON that Helm prints as it stands: no string in it can open an action. */
export function templateJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2).replaceAll('{{', '\\u007b\\u007b')}\n`;
}

export function readSettings(content: Buffer, chart: string): Settings {
  let stored: unknown;
  try {
    stored = JSON.parse(content.toString());
  } catch {
    // Reported below.
  }
  if (!isObject(stored)) throw new UsageError(`${SETTINGS_FILE} in ${chart} is not as embed wrote it`);
  const { lookup, ...options } = stored;
  return settingsFrom(
    readOptions(options, (key) => `${SETTINGS_FILE} in ${chart}: "${key}"`),
    { lookup: lookup !== false },
  );
}

/** A chart has no way to tell how near two words are, and this mistake would leave every template its fixed name. */
export function checkKinds({ kinds, ignore }: Settings): void {
  const usual = 'TalosConfigTemplate';
  const typo = kinds.find(
    (kind) => !matchesGlob(kind, usual) && distance(kind.toLowerCase(), usual.toLowerCase()) <= 2,
  );
  if (typo !== undefined && !ignore.includes('unmatched-kind'))
    throw new UsageError(`--kinds ${typo}: did you mean "${usual}"? If not, pass --ignore unmatched-kind`);
}

export function differingKeys(left: Settings, right: Settings): (keyof Settings)[] {
  const keys = Object.keys(left) as (keyof Settings)[];
  return keys.filter((key) => !equal(left[key] as Json, right[key] as Json));
}
