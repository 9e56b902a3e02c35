import { InputError } from './errors.js';

export const MEBIBYTE = 1024 * 1024;

/** Past one of these, a run ends with `limit-exceeded`. They bound its time and memory, far above any real chart. */
export const LIMITS = {
  inputBytes: 128 * MEBIBYTE,
  documents: 1_000_000,
  /** Applies to documents that are parsed; the API server itself takes no object over 3 MiB. */
  documentBytes: 16 * MEBIBYTE,
  /** All parsed documents together, since each is held as a tree. */
  parsedBytes: 32 * MEBIBYTE,
  /** Scalars, punctuation and runs of white space in one document. Each costs far more memory than its text. */
  documentTokens: 1_000_000,
  depth: 200,
  /** What the aliases of one document may expand to, with each value counted as at least `aliasedValueBytes`. */
  aliasBytes: 8 * MEBIBYTE,
  aliasedValueBytes: 64,
  /** One container's arguments and environment, or one script or heredoc, expanded. A ConfigMap holds 1 MiB. */
  scriptBytes: 2 * MEBIBYTE,
  /**
   * Following a variable can take time that grows with the square of a script. Steps are counted, since a clock would
   * differ between machines.
   */
  scriptSteps: 10_000_000,
} as const;

/** Returns a function that counts up to `limit`, and throws past it. */
export function budget(limit: number, message: string): (amount: number) => void {
  let left = limit;
  return (amount) => {
    if ((left -= amount) < 0) throw new InputError('limit-exceeded', message);
  };
}
