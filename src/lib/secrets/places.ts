import type { Path } from '../json.js';

/**
 * A `credential` grants access: a token, a password, a private key.
 * An `opaque` value may be one, and we cannot tell: free text, or a string that looks random.
 */
export type Secrecy = 'credential' | 'opaque' | 'plain';

const CREDENTIAL_NAME =
  /(token|secret|passw(or)?d|passphrase|credentials?|authorization|psk|(private|preshared|api|auth|access|secret|license|client|encryption|signing|master|join)[_.-]?key([_.-]?data)?)$|(^|[_.-])(auth|pass|pwd?)$/i;
/** Such a field says where a secret is kept, or how it is used: `secretName`, `token-file`, `tokenTTL`. */
const ABOUT_A_SECRET =
  /(name|ref|file|path|dir|ttl|seconds|enabled?|mode|type|existing[_.-]?secret|pull[_.-]?secrets?)$/i;
const SUSPECT_NAME = /token|secret|passw|credential|private|keys?$|^auth$|pass$|^pin$/i;
const KEY_PAIR = /^(ca|aggregatorCA|serviceAccount|clientIdentity|issuingCA)$/;
/** Below these, `key` and `name` pick an entry of another object. */
const SELECTOR_FIELD =
  /Ref$|^(tolerations|taints|registerWithTaints|matchExpressions|items|imagePullSecrets|projected)$/;
const FREE_TEXT = /^(contents?|value|user-?data|.*commands?|args|data|crt|cert|ca)$/i;
const HARMLESS_HEADER = /^(accept(-\w+)?|content-type|user-agent|cache-control|host)$/i;

export const ENV_FIELD = /^(env|environment)$/;
const SETTING_NAME =
  /(^|_)(log|level|debug|verbosity|proxy|url|host(name)?|port|tz|lang|mode|region|routes|args)(_|$)/i;
const SETTING_VALUE = /^(\d{1,5}|true|false|yes|no|on|off|trace|debug|info|warn(ing)?|error)$/i;

export const keysAlong = (path: Path): string[] => path.filter((step) => typeof step === 'string');

export function isCredentialName(name: string): boolean {
  return CREDENTIAL_NAME.test(name) && !ABOUT_A_SECRET.test(name);
}

/** Whether `key` names a Talos mapping that has a credential among its fields. Their keys are letters only. */
export function holdsCredentials(key: string): boolean {
  return KEY_PAIR.test(key) || /^(machine|cluster|auth|wireguard|static|hcloud|RegistryAuthConfig\b.*)$/.test(key);
}

/** Judges a value by the keys above it. `text` matters only for an environment variable. */
export function secrecyOfPlace(path: Path, text: string): Secrecy {
  const keys = keysAlong(path);
  const [key = '', parent = ''] = [keys.at(-1), keys.at(-2)];
  // Talos sends these with its downloads, and their use is to log in.
  if (parent === 'extraManifestHeaders') return HARMLESS_HEADER.test(key) ? 'plain' : 'credential';
  if (isCredentialName(key) || keys.includes('stringData') || (key === 'key' && KEY_PAIR.test(parent)))
    return 'credential';
  if (parent === 'auth') return 'opaque';
  if (ENV_FIELD.test(String(path.at(-2))))
    return SETTING_NAME.test(key) || SETTING_VALUE.test(text) ? 'plain' : 'opaque';
  if (keys.some((each) => SELECTOR_FIELD.test(each)) || key === 'topologyKey' || ABOUT_A_SECRET.test(key))
    return 'plain';
  const isSuspect = (each: string): boolean =>
    SUSPECT_NAME.test(each) || FREE_TEXT.test(each) || /headers$/i.test(each);
  return keys.some(isSuspect) || ENV_FIELD.test(key) || (key === 'id' && parent === 'cluster') ? 'opaque' : 'plain';
}
