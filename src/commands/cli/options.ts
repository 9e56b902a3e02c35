import { readInput } from '../../system/files.js';
import { InputError, UsageError } from '../../lib/errors.js';
import { isObject } from '../../lib/json.js';
import { readOptions } from '../../render/options.js';
import type { Options } from '../../config/options.js';
import type { GivenOptions } from '../../render/render.js';
import { decode } from '../../lib/yaml/encoding.js';
import { readValues } from '../../lib/yaml/values.js';
import { Arguments, type Flags } from './flags.js';

/** The flags of every command that works out names. */
export const OPTION_FLAGS: Flags = {
  kinds: { value: 'LIST', help: 'kinds to rename, comma-separated, * allowed (default TalosConfigTemplate)' },
  namespace: { value: 'NAME', short: 'n', help: 'the release namespace, which Helm does not pass on' },
  external: { value: 'NAME', help: 'a template that another release owns; repeatable, * allowed' },
  'hash-length': { value: 'N', help: 'hex digits in a name, 6 to 32 (default 6)' },
  'no-keep': { help: 'let Helm delete the outgoing template' },
  argocd: { help: 'annotate templates so that Argo CD keeps the outgoing one' },
  strict: { help: 'warnings fail too' },
  ignore: { value: 'CODE', help: 'drop the findings of one code or rule; repeatable' },
  'provider-version': { value: 'VERSION', help: 'the version of the Talos bootstrap provider, such as v0.6.10' },
  config: { value: 'FILE', help: 'read options from a YAML file; flags beat the file' },
};

export const AS_IS_FLAG: Flags = { 'as-is': { help: 'rename nothing: judge the names as the chart wrote them' } };

export const SHOW_SECRETS_FLAG: Flags = {
  'show-secrets': { help: 'print secret values too; for your own terminal, never for a log' },
};

/** `hashLength` gives `hash-length`. */
export const flagNameOf = (key: string): string => key.replace(/[A-Z]/g, '-$&').toLowerCase();

function readConfig(file: string): Partial<Options> {
  if (file === '-') throw new UsageError('--config needs a file, since stdin carries the stream');
  try {
    const [config = {}, ...more] = readValues(decode(readInput(file)).text);
    if (more.length > 0 || !isObject(config)) throw new UsageError(`${file} must hold one mapping of options`);
    return readOptions(config, (key) => `${file}: "${key}"`);
  } catch (error) {
    throw error instanceof InputError ? new UsageError(`${file}: ${error.message}`) : error;
  }
}

/** Helm strips `-n` from a plugin's command line. With none given it says "default", which we take for unknown. */
function namespaceOfPlugin(): Partial<Options> {
  const { HELM_PLUGIN_NAME: plugin, HELM_NAMESPACE: namespace = 'default' } = process.env;
  return plugin === 'talos-hash-commands' && namespace !== 'default' ? { namespace } : {};
}

export function optionsFrom(args: Arguments, config: string | null = args.last('config') ?? null): GivenOptions {
  const list = (name: string): string[] | undefined => (args.has(name) ? args.all(name) : undefined);
  const flags = {
    kinds: list('kinds'),
    namespace: args.last('namespace'),
    external: list('external'),
    hashLength: args.last('hash-length'),
    keep: args.has('no-keep') ? false : undefined,
    argocd: args.has('argocd') || undefined,
    strict: args.has('strict') || undefined,
    ignore: list('ignore'),
    providerVersion: args.last('provider-version'),
  };
  return {
    asIs: args.has('as-is'),
    showSecrets: args.has('show-secrets'),
    ...namespaceOfPlugin(),
    ...(config !== null && readConfig(config)),
    ...readOptions(flags, (key) => `--${flagNameOf(key)}`),
  };
}
