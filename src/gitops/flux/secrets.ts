import { unique } from '../../lib/collections.js';
import { getIn, isObject, mapStrings, startsWith, stringsIn, type Json, type Path } from '../../lib/json.js';
import type { Problem } from '../../lib/findings/finding.js';
import type { Place } from '../../lib/kube/resource.js';
import type { Renaming } from '../../render/renaming.js';
import { sensitiveValues, type Sensitive } from '../../lib/secrets/search.js';
import { readConfigText } from '../../talos/text.js';
import { printablePath } from '../../talos/unknown.js';
import type { ValuesSource } from './values.js';

export const SECRET_FIX =
  'let a Job read it from a Secret at run time; or keep the whole HelmRelease encrypted, and pass --ignore secret-in-patch, as you may if it is no secret.';

const SHORTEST_SECRET = 6;

/** The forms in which a value may appear in text: plain, in hex, or at any offset in base64. */
export function encodingsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const inBase64 = [0, 1, 2].map((skipped) => {
    const rest = bytes.subarray(skipped);
    return rest.subarray(0, rest.length - (rest.length % 3)).toString('base64');
  });
  return [secret, bytes.toString('hex'), ...inBase64].filter((encoding) => encoding.length >= SHORTEST_SECRET);
}

/** A script is not reported just for being free text. We search it for credentials, and read its heredocs by field. */
function isScript({ secrecy, place }: Sensitive): boolean {
  return secrecy === 'opaque' && (place[0] === 'data' || place.includes('command') || place.includes('args'));
}

const MAX_FIELDS = 3;

function fieldsOf(found: readonly Sensitive[]): string {
  const fields = unique(found.map(({ place }) => printablePath(place))).filter(Boolean);
  return fields.length === 0
    ? ''
    : ` (${fields.slice(0, MAX_FIELDS).join(', ')}${fields.length > MAX_FIELDS ? ', …' : ''})`;
}

/**
 * Finds secrets that the guards would copy into Git. What is in `helmReleaseText` is in Git already, and so is
 * allowed. `secrets` are values known to come from a Secret.
 */
export function copiedSecretProblems(
  renaming: Renaming,
  copied: readonly Place[],
  helmReleaseText: string,
  secrets: readonly { label: string; text: string }[],
): Problem[] {
  const isNew = (text: string): boolean =>
    !helmReleaseText.includes(text) &&
    !(text.length >= 8 && helmReleaseText.includes(Buffer.from(text, 'base64').toString() || text));
  const known = secrets.filter(({ text }) => text.length >= SHORTEST_SECRET && isNew(text));
  return copied.flatMap(({ resource, path }): Problem[] => {
    const value = getIn(resource.value, ...path) ?? null;
    const text = stringsIn(value).join('\n');
    const leak = known.find((secret) => encodingsOf(secret.text.trim()).some((encoding) => text.includes(encoding)));
    const refusal = (what: string): Problem[] => [
      {
        code: 'secret-in-patch',
        resource,
        path,
        says: `has ${what}, and a guard would copy it into Git`,
        fix: SECRET_FIX,
      },
    ];
    if (leak) return refusal(`a value of ${leak.label}`);

    const inHeredocs = renaming.resources.filter(
      ({ host }) => host?.resource === resource && startsWith(host.path, path),
    );
    const found = [
      ...sensitiveValues(value, path, readConfigText).filter((each) => resource.group !== 'batch' || !isScript(each)),
      ...inHeredocs.flatMap((each) => sensitiveValues(each.value, [], readConfigText)),
    ].filter(({ parts }) => parts.some(isNew));
    const credentials = found.filter(({ secrecy }) => secrecy === 'credential');
    if (credentials.length > 0)
      return refusal(`a literal credential that the HelmRelease does not hold${fieldsOf(credentials)}`);
    const opaque = found.filter((each) => !(resource.kind === 'ConfigMap' && inHeredocs.length > 0 && isScript(each)));
    if (opaque.length === 0) return [];
    return [
      {
        code: 'opaque-in-patch',
        resource,
        path,
        says: `has text that may hold a secret${fieldsOf(opaque)}, and a guard would copy it into Git`,
        fix: 'read it before you commit. If it is no secret, pass --ignore opaque-in-patch.',
      },
    ];
  });
}

/** Another value of the same shape, so that the chart still accepts it. */
function altered(value: Json): Json {
  if (typeof value === 'boolean') return !value;
  if (typeof value === 'number') return value + 1;
  if (Array.isArray(value)) return value.map(altered);
  if (isObject(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, altered(item)]));
  const swap = (char: string): string =>
    String.fromCharCode(/\d/.test(char) ? char.charCodeAt(0) ^ 1 : ((char.charCodeAt(0) - 1) ^ 1) + 1);
  return mapStrings(value, (text) => text.replace(/[A-Za-z0-9]/g, swap));
}

/**
 * Alters the values at `path` of one source. Output that then changes depends on them, however the chart encodes them.
 */
export function withAltered(source: ValuesSource, path: Path): ValuesSource {
  const alter = (value: Json, [step, ...rest]: Path): Json =>
    step === undefined || !isObject(value) ? altered(value) : { ...value, [step]: alter(value[step] ?? null, rest) };
  return { ...source, value: alter(source.value, path) };
}

export function withSecretsAltered(sources: readonly ValuesSource[]): ValuesSource[] {
  return sources.map((source) => (source.isSecret ? withAltered(source, []) : source));
}
