export interface Clock {
  /** In milliseconds since 1970. */
  now(): number;
  sleep(milliseconds: number): Promise<void>;
  /** Repeats `action` until the returned function is called. */
  every(milliseconds: number, action: () => void): () => void;
}

/** A failure is a UsageError that names the file and the cause. */
export interface Files {
  exists(path: string): boolean;
  list(folder: string): string[];
  /** `-` is stdin. */
  read(file: string): Buffer;
  /** Fails as `replace` would, and leaves the file alone. */
  checkReplaceable(file: string): void;
  /** Swaps a file's content in one step. */
  replace(file: string, content: string | Buffer): void;
}

/** Tells the user one line on stderr, while a command is still at work. */
export type Say = (line: string) => void;
