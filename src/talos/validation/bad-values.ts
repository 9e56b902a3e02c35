import { isObject, type Json, type JsonObject, type Path } from '../../lib/json.js';
import type { Config, Minor } from '../config.js';
import { firstVersionWith } from '../known-versions.js';
import { headerOf, shapeOf, titleOf } from '../schema/documents.js';
import { KINDS } from '../schema/kinds.js';
import type { Format, RecordShape, Shape, ValidationContext } from '../schema/shape.js';
import { isUnknown, mayHaveUnknownChild, printablePath } from '../unknown.js';
import { isUnset } from './lookup.js';

// Two walks of a finished config beside its shapes.

/** A field for a message, such as `machine.install.disk` or `mtu of LinkConfig eth0`. */
export function nameOfField(document: JsonObject, path: Path): string {
  const kind = headerOf(document, 'kind');
  return kind ? `${printablePath(path, kind)} of ${titleOf(document)}` : printablePath(path);
}

export interface BadValue {
  rule: Format['rule'] | 'required-field';
  field: string;
  isKey?: boolean;
  wanted?: string;
  /** It looks like `${VAR}`. */
  hasVariable?: boolean;
}

export const VARIABLE = /\$\{\w[^}$]*\}/;

export function badValuesIn(document: JsonObject, context: ValidationContext): BadValue[] {
  const found: BadValue[] = [];
  const path: (string | number)[] = [];

  const checkFormat = (text: string, { rule, wanted, accepts }: Format, isKey = false): void => {
    if (isUnknown(text) || accepts(text, context.talos)) return;
    found.push({ rule, field: nameOfField(document, path), isKey, wanted, hasVariable: VARIABLE.test(text) });
  };

  const lack = (...more: Path): void =>
    void found.push({ rule: 'required-field', field: nameOfField(document, [...path, ...more]) });

  const visitRecord = (value: JsonObject, shape: RecordShape): void => {
    const isOpen = mayHaveUnknownChild(value);
    if (shape.isChecked && (isOpen || !shape.isChecked(value, context))) return;
    shape.fields.forEach(({ shape: inner, isRequired }, key) => {
      const child = value[key];
      if (isRequired && isUnset(child)) {
        if (!isOpen) lack(key);
      } else if (child === undefined || child === null) {
        if (inner.type === 'record' && !inner.optional && !isOpen) enter(key, {}, inner);
      } else if (child !== '' || ('optional' in inner && inner.optional)) enter(key, child, inner);
    });
  };

  const enter = (step: string | number, value: Json, shape: Shape, keyFormat?: Format): void => {
    path.push(step);
    if (keyFormat) checkFormat(String(step), keyFormat, true);
    visit(value, shape);
    path.pop();
  };

  const visit = (value: Json, shape: Shape): void => {
    if (shape.type === 'record') {
      if (isObject(value)) visitRecord(value, shape);
      else if (value === null && shape.isNeverNull) lack();
    } else if (shape.type === 'list') {
      if (Array.isArray(value)) value.forEach((item, index) => enter(index, item, shape.item));
    } else if (shape.type === 'map') {
      if (isObject(value))
        for (const [key, item] of Object.entries(value)) enter(key, item, shape.item, shape.key?.format);
    } else if (shape.format && value !== null)
      checkFormat(typeof value === 'object' ? '{}' : String(value), shape.format);
  };

  visit(document, shapeOf(document));
  return found;
}

/** What in a config asks most of the Talos that reads it. */
export interface RequiredVersion {
  since: Minor;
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
