import { CATALOGUE, CODES, isCode } from '../lib/findings/catalogue.js';
import { matchesGlob, withSuggestion } from '../lib/text.js';
import { PINS } from './pins.js';
import { listOf, SWITCH, textMatching, wholeNumber, type ValueType } from './value-types.js';

/** Where a value can outlive the command line: in a release that `upgrade` manages, or in a chart that `embed` wrote. */
type Store = 'release' | 'chart';

/**
 * A setting of the renaming. Its entry in `OPTIONS` is all there is to declare: the entry `hashLength` gives the flag
 * `--hash-length N` and its help, the key in a config file and in the JSON Schema, and the field of `Options`.
 */
export interface Option<Value = unknown, Stores extends Store = Store> {
  type: ValueType<Value>;
  default: NoInfer<Value>;
  help: string;
  /** `value` names the flag's value in the help, and a switch has none. An option with no `flag` is for files only. */
  flag?: { value?: string; short?: string; help?: string };
  storedIn?: readonly Stores[];
}

const option = <Value, Stores extends Store = never>(declared: Option<Value, Stores>): Option<Value, Stores> =>
  declared;

export const HASH_LENGTH = { min: 6, max: 32 } as const;

/** What `ignore` takes. */
export function ignorableCodes(ruleIds: readonly string[]): string[] {
  return [...CODES.filter((code) => !CATALOGUE[code].cannotBeIgnored), ...ruleIds];
}

/** Releases and charts store their options in this order, so a new one goes last. */
export const OPTIONS = {
  kinds: option({
    // A kind in the wrong case would match nothing, and every rename would be missed in silence.
    type: listOf(() => ({
      pattern: '[A-Z*][A-Za-z0-9*]*',
      error: (kind) => `takes kinds such as TalosConfigTemplate or *MachineTemplate, not "${kind}"`,
      errorIfEmpty: 'must name at least one kind',
    })),
    default: ['TalosConfigTemplate'],
    help: 'kinds to rename, comma-separated, * allowed',
    flag: { value: 'LIST' },
    storedIn: ['release', 'chart'],
  }),
  namespace: option({
    type: textMatching(/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/, 'must be the name of a namespace'),
    default: undefined,
    help: 'the release namespace, which Helm does not pass on',
    flag: { value: 'NAME', short: 'n' },
  }),
  external: option({
    type: listOf(),
    default: [],
    help: 'a template that another release owns; repeatable, * allowed',
    flag: { value: 'NAME' },
    storedIn: ['release', 'chart'],
  }),
  hashLength: option({
    type: wholeNumber(HASH_LENGTH),
    default: HASH_LENGTH.min,
    help: `hex digits in a name, ${HASH_LENGTH.min} to ${HASH_LENGTH.max}`,
    flag: { value: 'N' },
    storedIn: ['release', 'chart'],
  }),
  keep: option({
    type: SWITCH,
    default: true,
    help: 'have Helm keep the outgoing template',
    flag: { help: 'let Helm delete the outgoing template' },
    storedIn: ['release', 'chart'],
  }),
  argocd: option({
    type: SWITCH,
    default: false,
    help: 'annotate templates so that Argo CD keeps the outgoing one',
    flag: {},
    storedIn: ['release', 'chart'],
  }),
  strict: option({ type: SWITCH, default: false, help: 'warnings fail too', flag: {} }),
  ignore: option({
    type: listOf((ruleIds) => ({
      pattern: ignorableCodes(ruleIds).join('|'),
      choices: ignorableCodes(ruleIds),
      error: (code) =>
        isCode(code)
          ? `cannot drop ${code}, since no right output exists then`
          : withSuggestion(`has the unknown code "${code}"`, code, [...CODES, ...ruleIds]),
    })),
    default: [],
    help: 'drop the findings of one code or rule; repeatable',
    flag: { value: 'CODE' },
    storedIn: ['chart'],
  }),
  providerVersion: option({
    type: textMatching(/^v?0\.\d+\.\d+(-[\w.]+)?$/, 'must be a version of the bootstrap provider, such as v0.6.10'),
    default: undefined,
    help: 'the version of the Talos bootstrap provider, such as v0.6.10',
    flag: { value: 'VERSION' },
  }),
  pins: option({
    type: PINS,
    default: [],
    help: 'written by adopt: a template with this digest keeps its present name',
    // A release need not remember them, since `upgrade` finds them again in the cluster.
    storedIn: ['chart'],
  }),
};

export type OptionKey = keyof typeof OPTIONS;

/** A value for each option, as in `{ kinds: ['TalosConfigTemplate'], hashLength: 6, keep: true, … }`. */
export type Options = { [Key in OptionKey]: (typeof OPTIONS)[Key]['default'] };

export const OPTION_KEYS = Object.keys(OPTIONS) as OptionKey[];

export const DEFAULT_OPTIONS = Object.fromEntries(OPTION_KEYS.map((key) => [key, OPTIONS[key].default])) as Options;

export type KeyStoredIn<Where extends Store> = {
  [Key in OptionKey]: Where extends NonNullable<(typeof OPTIONS)[Key]['storedIn']>[number] ? Key : never;
}[OptionKey];

export function keysStoredIn<Where extends Store>(store: Where): KeyStoredIn<Where>[] {
  return OPTION_KEYS.filter(
    (key): key is KeyStoredIn<Where> => OPTIONS[key].storedIn?.some((each) => each === store) ?? false,
  );
}

export function isRenamedKind(kind: string, { kinds }: Options): boolean {
  return kinds.some((pattern) => matchesGlob(pattern, kind));
}

export function isExternal(name: string, { external }: Options): boolean {
  return external.some((pattern) => matchesGlob(pattern, name));
}
