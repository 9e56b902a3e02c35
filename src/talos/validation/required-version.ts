import type { Json, JsonObject } from '../../lib/json.js';
import type { Config, Minor } from '../config.js';
import { firstVersionWith } from '../known-versions.js';
import { headerOf, nameOfField, shapeOf, titleOf } from '../schema/documents.js';
import { KINDS } from '../schema/kinds.js';
import type { Shape } from '../schema/shape.js';

/** The oldest Talos that can read a config, and the newest kind or field in it, which is the reason. */
export interface RequiredVersion {
  since: Minor;
  /** For a message, such as `HostnameConfig`. */
  what: () => string;
}

export function requiredVersionOf(config: Config): RequiredVersion {
  let newest = { since: 0, what: () => '' };
  for (const document of config) {
    const path: (string | number)[] = [];
    const visit = (value: Json, shape: Shape, since: Minor): void => {
      const needs = shape.type === 'argument' && Array.isArray(value) ? firstVersionWith('listArguments') : since;
      if (needs > newest.since) {
        const here = [...path];
        newest = { since: needs, what: () => (here.length > 0 ? nameOfField(document, here) : titleOf(document)) };
      }
      if (typeof value !== 'object' || value === null || !('item' in shape || 'fields' in shape)) return;
      Object.keys(value).forEach((key) => {
        const field = 'fields' in shape ? shape.fields.get(key) : { shape: shape.item, since: 0 };
        path.push(Array.isArray(value) ? Number(key) : key);
        if (field) visit((value as JsonObject)[key] as Json, field.shape, field.since);
        path.pop();
      });
    };
    visit(document, shapeOf(document), KINDS.get(headerOf(document, 'kind'))?.since ?? 0);
  }
  return newest;
}
