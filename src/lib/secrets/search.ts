import type { Json, Path } from '../json.js';
import { classify, placeOfChild, type Classified } from './classify.js';
import { keysAlong } from './places.js';
import { credentialsInText } from './texts.js';

/** A value that is, or may be, secret, and the path by which it was classified. */
export interface Sensitive extends Classified {
  place: Path;
}

/** The documents of a text; undefined if it is not YAML. */
type ReadYaml = (text: string) => Json[] | undefined;

/**
 * YAML takes `password: !abc` for a tag and `password: &abc` for an anchor, and the text is in the file all the same.
 */
const VALUE_READ_AS_MARKUP = /(?<=:[ \t]+)[!&*](?=[^\s,}\]]+[ \t]*(?:$|[,}\]]))/gm;

function holdsYaml(place: Path): boolean {
  return ['data', 'strategicPatches', 'contents'].includes(keysAlong(place).at(-1) ?? '');
}

function sensitiveValuesInYaml(text: string, read: ReadYaml): Sensitive[] | undefined {
  const readings = [...new Set([text, text.replace(VALUE_READ_AS_MARKUP, '')])].flatMap((each) => read(each) ?? []);
  if (readings.length === 0 || readings.some((document) => typeof document !== 'object')) return undefined;
  const inComments = (text.match(/(?<!\S)#.*/g) ?? []).flatMap(credentialsInText);
  return [
    ...readings.flatMap((document) => sensitiveValues(document, [], read)),
    ...(inComments.length > 0 ? [{ secrecy: 'credential' as const, parts: inComments, place: [] }] : []),
  ];
}

/** Every part of a value that may be secret, also inside a machine config, a patch or an inline manifest. */
export function sensitiveValues(value: Json, place: Path, read: ReadYaml): Sensitive[] {
  if (value === null || typeof value === 'boolean') return [];
  if (typeof value === 'object') {
    return Object.entries(value).flatMap(([key, item]): Sensitive[] => {
      // With no space after the colon, `{password:abc}` is one key with no value.
      const [, name, glued] = (item === null && /^([\w.-]+):(.+)$/s.exec(key)) || [];
      if (name !== undefined) return sensitiveValues(glued ?? '', [...place, name], read);
      return sensitiveValues(item, placeOfChild(value, place, Array.isArray(value) ? Number(key) : key), read);
    });
  }
  const text = String(value);
  const inside = holdsYaml(place) && !place.includes('stringData') ? sensitiveValuesInYaml(text, read) : undefined;
  if (inside) return inside;
  const classified = classify(place, text);
  return classified.secrecy === 'plain' ? [] : [{ ...classified, place }];
}
