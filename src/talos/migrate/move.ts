import { startsWith, type Json, type JsonObject, type Path } from '../../lib/json.js';

/** A field of the v1alpha1 document that stops the whole migration. The message holds no value. */
export class BadField extends Error {
  constructor(
    message: string,
    readonly path: Path = [],
  ) {
    super(message);
  }
}

export interface FieldNote {
  path: Path;
  text: string;
}

export interface TypedDocument extends JsonObject {
  kind: string;
}

/**
 * Legacy fields that migrate together, and the documents that replace them: for example `nameservers` and `searchDomains`,
 * and a ResolverConfig. If anything blocks the move, all of its fields stay as they are.
 */
export class Move {
  readonly documents: TypedDocument[] = [];
  readonly blockers: FieldNote[] = [];
  readonly notes: FieldNote[] = [];

  /** A `$patch` in any of the fields blocks the move. `directives` lists all those of the document. */
  constructor(
    readonly fields: [Path, ...Path[]],
    directives: readonly Path[],
  ) {
    for (const path of directives.filter((each) => fields.some((field) => startsWith(each, field))))
      this.block(path, '$patch acts on the legacy form of another file; migrate the patched config');
  }

  get path(): Path {
    return this.fields[0];
  }

  emit(kind: string, fields: LooseFields): void {
    this.documents.push({ apiVersion: 'v1alpha1', kind, ...compact(fields) });
  }

  block(path: Path, text: string): void {
    this.blockers.push({ path, text });
  }

  note(path: Path, text: string): void {
    this.notes.push({ path, text });
  }
}

export type LooseFields = Record<string, Json | undefined>;

/** Leaves out what is unset: no value, or an empty list. */
export function compact(fields: LooseFields): JsonObject {
  const isSet = (value: Json | undefined): boolean => (Array.isArray(value) ? value.length > 0 : value !== undefined);
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => isSet(value))) as JsonObject;
}
