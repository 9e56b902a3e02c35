// The JSON Schema of a config file, for editors. options/options.ts is the judge, and a test holds the two together.
import type { JsonObject } from '../../lib/json.js';
import { DEFAULT_OPTIONS, HASH_LENGTH, type Options } from '../../config/options.js';
import { IGNORABLE } from '../../render/options.js';
import { formatJson } from '../../lib/format.js';
import { EXIT, type Command } from './command.js';
import { print } from '../../system/terminal.js';
import { flagNameOf, OPTION_FLAGS } from './options.js';

const matching = (pattern: string): JsonObject => ({ type: 'string', pattern: `^(${pattern})$` });
const commaSeparated = (item: string): JsonObject => matching(`[\\s,]*((${item})\\s*(,[\\s,]*|$))*`);
const oneOrMany = (item: JsonObject): JsonObject => ({ anyOf: [item, { type: 'array', items: item }] });

const SWITCH = { enum: [true, false, 'true', 'false'] };
const TEXT = { type: 'string', minLength: 1 };
const COUNT = { type: 'integer', minimum: 0, maximum: 1000 };
const KINDS = commaSeparated('[A-Z*][A-Za-z0-9*]*');
const NAMES_A_KIND = { type: 'string', pattern: '[A-Z*]' };
const LENGTHS = Array.from({ length: HASH_LENGTH.max - HASH_LENGTH.min + 1 }, (_, index) => HASH_LENGTH.min + index);

const PIN = {
  type: 'object',
  required: ['kind', 'namespace', 'name', 'digest'],
  additionalProperties: false,
  properties: {
    kind: TEXT,
    namespace: TEXT,
    name: TEXT,
    digest: matching('v1:[0-9a-f]{64}'),
    newlines: {
      type: 'object',
      additionalProperties: false,
      properties: { data: COUNT, job: COUNT, strategicPatches: { type: 'array', items: COUNT } },
    },
  },
};

const VALUES: Record<keyof Options, JsonObject> = {
  kinds: { allOf: [oneOrMany(KINDS), { anyOf: [NAMES_A_KIND, { type: 'array', contains: NAMES_A_KIND }] }] },
  namespace: matching('[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?'),
  external: oneOrMany({ type: 'string' }),
  hashLength: { anyOf: [{ enum: LENGTHS }, matching(`0*(${LENGTHS.join('|')})`)] },
  keep: SWITCH,
  argocd: SWITCH,
  strict: SWITCH,
  // Editors complete from an enum, and not from a pattern.
  ignore: oneOrMany({ anyOf: [{ enum: IGNORABLE }, commaSeparated(IGNORABLE.join('|'))] }),
  providerVersion: matching('v?0\\.\\d+\\.\\d+(-[\\w.]+)?'),
  pins: { type: 'array', items: PIN },
};

/** For the keys that no flag of the same name describes. */
const DESCRIPTIONS: Record<string, string> = {
  keep: 'have Helm keep the outgoing template',
  pins: 'written by adopt: a template with this digest keeps its present name',
};

function property(key: keyof Options): object {
  return {
    description: DESCRIPTIONS[key] ?? OPTION_FLAGS[flagNameOf(key)]?.help,
    default: DEFAULT_OPTIONS[key],
    anyOf: [VALUES[key], { type: 'null' }],
  };
}

export const CONFIG_SCHEMA = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'talos-hash config file',
  type: 'object',
  additionalProperties: false,
  properties: Object.fromEntries((Object.keys(VALUES) as (keyof Options)[]).map((key) => [key, property(key)])),
};

export const command: Command = {
  usage: 'talos-hash schema',
  flags: {},
  run() {
    print(formatJson(CONFIG_SCHEMA));
    return EXIT.fine;
  },
};
