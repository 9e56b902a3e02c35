import type { TalosVersion } from '../version.js';
import { readFieldPath, withEntry, type FieldPath } from './field-paths.js';
import type { FieldShape, RecordShape, Shape } from './shape.js';

type FieldMap = RecordShape['fields'];

function fieldIn(fields: FieldMap, name: string): FieldShape {
  const field = fields.get(name);
  if (!field) throw new Error(`there is no field ${name}`);
  return field;
}

/** A copy of the shape, in which `edit` has changed the fields of the record at `parents`. */
function edited(shape: Shape, parents: readonly string[], edit: (fields: FieldMap) => FieldMap): Shape {
  if ('item' in shape) return { ...shape, item: edited(shape.item, parents, edit) };
  if (shape.type !== 'record') throw new Error(`a ${shape.type} value has no fields`);
  const [name, ...rest] = parents;
  if (name === undefined) return { ...shape, fields: edit(shape.fields) };
  const field = fieldIn(shape.fields, name);
  return { ...shape, fields: new Map(shape.fields).set(name, { ...field, shape: edited(field.shape, rest, edit) }) };
}

/** The first shape of a document, with the fields that the versions add to it, change and remove. */
export function withFieldChanges(first: RecordShape, kind: string, versions: readonly TalosVersion[]): RecordShape {
  let result = first;
  const editAt = (text: string, edit: (fields: FieldMap, path: FieldPath) => FieldMap): void => {
    const path = readFieldPath(text);
    result = edited(result, path.parents, (fields) => edit(fields, path)) as RecordShape;
  };
  for (const { minor, newFields, changedFields, removedFields, omittedWhenEmpty } of versions) {
    for (const [text, shape] of Object.entries(newFields?.[kind]?.() ?? {})) {
      const field = { shape, writtenWhenEmpty: false, isRequired: false, since: minor };
      editAt(text, (fields, path) => new Map(withEntry([...fields], path, field)));
    }
    for (const [text, shape] of Object.entries(changedFields?.[kind]?.() ?? {})) {
      editAt(text, (fields, { name }) => new Map(fields).set(name, { ...fieldIn(fields, name), shape }));
    }
    for (const text of omittedWhenEmpty?.[kind] ?? []) {
      editAt(text, (fields, { name }) => new Map(fields).set(name, { ...fieldIn(fields, name), omittedFrom: minor }));
    }
    for (const text of removedFields?.[kind] ?? []) {
      editAt(text, (fields, { name }) => {
        const field = fieldIn(fields, name);
        // These two hold for all versions, so every config of this one would be refused.
        if (field.writtenWhenEmpty || field.isRequired)
          throw new Error(`${text} is marked ! or *, so it cannot be removed`);
        return new Map(fields).set(name, { ...field, removedIn: minor });
      });
    }
  }
  return result;
}
