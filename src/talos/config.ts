import type { JsonObject, Path } from '../lib/json.js';

/** A machine config: its documents, in order. Strings may hold placeholders, which stand for any value. */
export type Config = readonly JsonObject[];

/** The minor version of Talos 1.x: 12 for v1.12. A 0.x version counts as 0. */
export type Minor = number;

export type MachineType = 'worker' | 'controlplane' | 'init';

export type FailureReason =
  /** A JSON patch operation, or a `$patch: delete`, does not apply. */
  | 'does-not-apply'
  /** A JSON patch, or an empty strategic one, meets several documents. */
  | 'multi-document'
  /** Two typed documents claim one name. */
  | 'conflict'
  /** Talos cannot load the text or the result. */
  | 'invalid'
  /** The outcome depends on a placeholder, so nothing can be said of this step or of any after it. */
  | 'unknowable';

/** A step that Talos would refuse. The message names paths and keys, and never a value. */
export class ConfigFailure extends Error {
  override readonly name = 'ConfigFailure';

  constructor(
    readonly reason: FailureReason,
    message: string,
    /** As a JSON pointer: the shortest path that had to exist and does not. */
    readonly missing?: string,
    /** For a field or a kind that does not fit: where it is in its document, and how to mend it. */
    readonly badField?: { path: Path; advice: string; isUnknown: boolean },
  ) {
    super(message);
  }
}

/** The v1alpha1 document, which alone has no kind. */
export function legacyDocument(config: Config): JsonObject | undefined {
  return config.find((document) => document.kind === undefined);
}

export function typedDocument(kind: string, fields: JsonObject): JsonObject {
  return { apiVersion: 'v1alpha1', kind, ...fields };
}
