import { isObject, stringAt, walk, type Json, type JsonObject } from '../lib/json.js';
import { GENERATED, hasPlaceholder, originsIn, placeholder, replacePlaceholders } from '../lib/placeholder.js';
import { withoutValues } from '../lib/secrets/messages.js';
import { classifiedValues } from '../lib/secrets/search.js';
import { shownPath } from '../lib/secrets/show.js';
import { flowText } from '../lib/yaml/write.js';
import type { Config } from './config.js';

// talosctl cannot validate a config that holds placeholders, so each is replaced by a dummy value that suits its field.

/** For each field, the value that replaces one that holds a placeholder. The first match counts. */
const DUMMY_VALUES: readonly [RegExp, Json][] = [
  [/\.(crt|key|ca)$/, 'AAAA'],
  [/(Key|clusterSecret)$/, `${'A'.repeat(43)}=`],
  [/((controlPlane|KubeClusterConfig)\.endpoint|[uU]rl|URL|endpoints)$/, 'https://stand-in.example:6443'],
  [/podSubnets$/, '10.244.0.0/16'],
  [/serviceSubnets$/, '10.96.0.0/12'],
  [/(addresses(\.address)?|cidr|[sS]ubnets|routes\.(network|destination))$/, '192.0.2.0/24'],
  [/(nameservers(\.address)?|\.ip|gateway|clusterDNS|(StaticHost|VIP)Config\.name)$/, '192.0.2.1'],
  [/mtu$/, 1500],
  [/(port|vlanId|vlanID|[mM]etric)$/, 100],
  [/[iI]mage$/, 'stand-in.example/image:v1.34.0'],
];

function filled(value: Json, field: string): Json {
  if (Array.isArray(value)) return value.map((item) => filled(item, field));
  const withinText = (text: string): string => replacePlaceholders(text, () => 'stand-in');
  if (isObject(value))
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [withinText(key), filled(item, `${field}.${key}`)]),
    );
  if (typeof value !== 'string' || !hasPlaceholder(value)) return value;
  return DUMMY_VALUES.find(([pattern]) => pattern.test(field))?.[1] ?? withinText(value);
}

/** Talos 1.14 loads the keys in these documents, so no dummy value would do. It validates a config without them. */
function holdsGeneratedKeys(document: JsonObject): boolean {
  return /^Kube(\w+CA|ServiceAccount)Config$/.test(stringAt(document, 'kind') ?? '') && originsIn(document).length > 0;
}

/** The config as text that talosctl can validate. */
export function withDummyValues(config: Config): string {
  return config
    .filter((document) => !holdsGeneratedKeys(document))
    .map((document) => `${flowText(filled(document, typeof document.kind === 'string' ? document.kind : ''))}\n`)
    .join('---\n');
}

/** Whether talosctl may be complaining of a dummy value for one of the chart's run-time values. */
export function mayBlameDummyValue(config: Config, output: string): boolean {
  return (
    originsIn([...config]).some((origin) => placeholder(origin) !== GENERATED) &&
    /stand-in|192\.0\.2\.|AAAA/.test(output)
  );
}

/**
 * Removes secrets from talosctl's output. It quotes values, whole or cut short, and prints an unknown key with its
 * value.
 */
export function redactOutput(config: Config, output: string): string {
  const [prose = '', dump = ''] = output.split(/(?<=unknown keys found during decoding:)/);
  const keys = [...dump.matchAll(/(?:^|[{,])\s*(?:- )?"?([\w$-]+)"?:/gm)].map(([, key = '']) => key);
  // A line of a file's content may look like a key too.
  const ownKeys = new Set<string>();
  walk([...config], (value, path) => ownKeys.add(String(shownPath(path, {}, value).at(-1))));
  const values = config.flatMap((document) => classifiedValues(document, [], () => undefined));
  return [withoutValues(prose, values), ...keys.filter((key) => ownKeys.has(key))]
    .join(' ')
    .replace(/\s+/g, ' ')
    .trim();
}
