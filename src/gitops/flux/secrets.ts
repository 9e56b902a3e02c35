import { unique } from '../../lib/collections.js';
import { getIn, isObject, mapStrings, startsWith, stringsIn, type Json, type Path } from '../../lib/json.js';
import type { Problem } from '../../lib/findings/finding.js';
import type { Place } from '../../lib/kube/resource.js';
import type { Renaming } from '../../render/renaming.js';
import { sensitiveValues, type Sensitive } from '../../lib/secrets/search.js';
import { readConfigText } from '../../talos/text.js';
import { printablePath } from '../../talos/unknown.js';
import type { ValuesSource } from './values.js';

export const WAYS_OUT =
  'let a Job read it from a Secret at run time; or keep the whole HelmRelease encrypted, and pass --ignore secret-in-patch, as you may if it is no secret.';

const SHORTEST_SECRET = 6;

/** A value as it may stand in text: plain, in hex, or at any offset in base64. */
export function spellingsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const inBase64 = [0, 1, 2].map((skipped) => {
    const rest = bytes.subarray(skipped);
    return rest.subarray(0, rest.length - (rest.length % 3)).toString('base64');
  });
  return [secret, bytes.toString('hex'), ...inBase64].filter((spelling) => spelling.length >= SHORTEST_SECRET);
}

/** A script is free text by nature. It is searched for credentials, and its heredocs are read field by field. */
function isScript({ secrecy, place }: Sensitive): boolean {
  return secrecy === 'opaque' && (place[0] === 'data' || place.includes('command') || place.includes('args'));
}

const MOST_FIELDS = 3;

function fieldsOf(found: readonly Sensitive[]): string {
  const fields = unique(found.map(({ place }) => printablePath(place))).filter(Boolean);
  return fields.length === 0
    ? ''
    : ` (${fields.slice(0, MOST_FIELDS).join(', ')}${fields.length > MOST_FIELDS ? ', …' : ''})`;
}

/** `held` is the text of the HelmRelease without our entry; `secrets` are values known to come from a Secret. */
export function secretsCopied(
  renaming: Renaming,
  copied: readonly Place[],
  held: string,
  secrets: readonly { label: string; text: string }[],
): Problem[] {
  const isNew = (text: string): boolean =>
    !held.includes(text) && !(text.length >= 8 && held.includes(Buffer.from(text, 'base64').toString() || text));
  const known = secrets.filter(({ text }) => text.length >= SHORTEST_SECRET && isNew(text));
  return copied.flatMap(({ resource, path }): Problem[] => {
    const value = getIn(resource.value, ...path) ?? null;
    const text = stringsIn(value).join('\n');
    const leak = known.find((secret) => spellingsOf(secret.text.trim()).some((spelling) => text.includes(spelling)));
    const refusal = (what: string): Problem[] => [
      {
        code: 'secret-in-patch',
        resource,
        path,
        says: `has ${what}, and a guard would copy it into Git`,
        fix: WAYS_OUT,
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

/** Alters the values at `path` of one source. A patch that then changes depends on them, whatever the chart did to them. */
export function withAltered(source: ValuesSource, path: Path): ValuesSource {
  const alter = (value: Json, [step, ...rest]: Path): Json =>
    step === undefined || !isObject(value) ? altered(value) : { ...value, [step]: alter(value[step] ?? null, rest) };
  return { ...source, value: alter(source.value, path) };
}

export function withSecretsAltered(sources: readonly ValuesSource[]): ValuesSource[] {
  return sources.map((source) => (source.isSecret ? withAltered(source, []) : source));
}
