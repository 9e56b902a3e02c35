import { isObject, type Json, type JsonObject, type Path } from '../../lib/json.js';
import { nameOfField, shapeOf } from '../schema/documents.js';
import type { Format, RecordShape, Shape, ValidationContext } from '../schema/shape.js';
import { isUnknown, mayHaveUnknownChild } from '../unknown.js';
import { isUnset } from './lookup.js';

/**
 * A value that does not have the format of its field, or a required field that is missing. For example:
 * `{ rule: 'number', field: 'vlanID of VLANConfig e.5', wanted: 'from 1 to 4094' }`.
 */
export interface BadValue {
  rule: Format['rule'] | 'required-field';
  field: string;
  isKey?: boolean;
  /** Undefined for a missing field. */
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

  const reportMissing = (...more: Path): void =>
    void found.push({ rule: 'required-field', field: nameOfField(document, [...path, ...more]) });

  const visitRecord = (value: JsonObject, shape: RecordShape): void => {
    const mayHaveMore = mayHaveUnknownChild(value);
    if (shape.isChecked && (mayHaveMore || !shape.isChecked(value, context))) return;
    shape.fields.forEach(({ shape: inner, isRequired }, key) => {
      const child = value[key];
      if (isRequired && isUnset(child)) {
        if (!mayHaveMore) reportMissing(key);
      } else if (child === undefined || child === null) {
        if (inner.type === 'record' && !inner.optional && !mayHaveMore) enter(key, {}, inner);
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
      else if (value === null && shape.isNeverNull) reportMissing();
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
