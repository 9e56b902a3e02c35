import type { Json, JsonObject, Path } from '../../base/json.js';
import type { Tree } from './tree.js';

export interface Remark {
  path: Path;
  text: string;
}

export interface Typed extends JsonObject {
  kind: string;
}

/** Legacy fields and the documents that replace them. With any obstacle, all of the fields stay. */
export class Move {
  readonly documents: Typed[] = [];
  readonly obstacles: Remark[] = [];
  readonly notes: Remark[] = [];

  constructor(
    readonly path: Path,
    readonly fields: Tree[],
  ) {}

  emit(kind: string, fields: Draft): void {
    this.documents.push({ apiVersion: 'v1alpha1', kind, ...compact(fields) });
  }

  hold(path: Path, text: string): void {
    this.obstacles.push({ path, text });
  }

  holdDirectives(paths: readonly Path[]): void {
    for (const path of paths)
      this.hold(path, '$patch acts on the legacy form of another file; migrate the patched config');
  }

  note(path: Path, text: string): void {
    this.notes.push({ path, text });
  }
}

export type Draft = Record<string, Json | undefined>;

/** Leaves out what is unset: no value, or an empty list. */
export function compact(draft: Draft): JsonObject {
  const isSet = (value: Json | undefined): boolean => (Array.isArray(value) ? value.length > 0 : value !== undefined);
  return Object.fromEntries(Object.entries(draft).filter(([, value]) => isSet(value))) as JsonObject;
}
