import {
  accessSync,
  chmodSync,
  chownSync,
  closeSync,
  constants,
  existsSync,
  openSync,
  readdirSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { InputError, UsageError } from '../lib/errors.js';
import { LIMITS, MEBIBYTE } from '../lib/limits.js';
import { decode, type Decoded } from '../lib/yaml/encoding.js';

/** The user's files. A failure is a UsageError such as "cannot read a.yaml: permission denied". */
export interface Files {
  exists(path: string): boolean;
  list(folder: string): string[];
  /** `-` is stdin. */
  read(file: string): Buffer;
  /** Fails as `replace` would, and leaves the file alone. */
  checkReplaceable(file: string): void;
  /** Replaces a file's content atomically. */
  replace(file: string, content: string | Buffer): void;
}

export const STDIN = 0;

/** Runs `action`, and turns a failed system call into the UsageError "cannot `what`: the cause". */
export function attempt<Result>(what: string, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    const reason = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
    throw reason === undefined ? error : new UsageError(`cannot ${what}: ${reason}`);
  }
}

/** Repeats a read or write until the pipe is ready, since our parent may have made it non-blocking. */
export function retryUntilReady(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'EOF') return 0;
      if (code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

/** Stops one byte past the input limit, which is enough for the YAML reader to refuse the input. */
function readAll(descriptor: number): Buffer {
  let bytes = Buffer.allocUnsafe(MEBIBYTE);
  let total = 0;
  while (total <= LIMITS.inputBytes) {
    if (total === bytes.length) {
      const larger = Buffer.allocUnsafe(Math.min(16 * total, LIMITS.inputBytes + 1));
      bytes.copy(larger);
      bytes = larger;
    }
    const count = retryUntilReady(() => readSync(descriptor, bytes, total, bytes.length - total, null));
    if (count === 0) break;
    total += count;
  }
  return bytes.subarray(0, total);
}

/** `-` is stdin. */
export function readInput(file: string): Buffer {
  if (file === '-') return attempt('read stdin', () => readAll(STDIN));
  return attempt(`read ${file}`, () => {
    const descriptor = openSync(file, 'r');
    try {
      return readAll(descriptor);
    } finally {
      closeSync(descriptor);
    }
  });
}

export function writeFile(file: string, content: string | Buffer): void {
  attempt(`write ${file}`, () => writeFileSync(file, content));
}

/** Writes a temporary file and renames it. It follows links, and keeps the file's mode and owner. */
function replace(file: string, content: string | Buffer, isDryRun = false): void {
  attempt(`write ${file}`, () => {
    const real = existsSync(file) ? realpathSync(file) : file;
    const temporary = `${real}.${process.pid}.tmp`;
    const old = statSync(real, { throwIfNoEntry: false });
    // A rename would replace a read-only file, and root passes the access check below.
    if (old && (old.mode & 0o222) === 0) throw new UsageError(`cannot write ${file}: it is read-only`);
    if (old) accessSync(real, constants.W_OK);
    try {
      writeFileSync(temporary, content, { flag: 'wx', flush: true, mode: old?.mode });
      if (old) attempt(`write ${file} and keep its owner`, () => chownSync(temporary, old.uid, old.gid));
      if (old) chmodSync(temporary, old.mode);
      if (!isDryRun) renameSync(temporary, real);
    } finally {
      rmSync(temporary, { force: true });
    }
  });
}

export const files: Files = {
  exists: existsSync,
  list: (folder) => attempt(`list ${folder}`, () => readdirSync(folder)),
  read: readInput,
  checkReplaceable: (file) => replace(file, '', true),
  replace,
};

export function readText(files: Files, path: string): Decoded {
  try {
    return decode(files.read(path));
  } catch (error) {
    throw error instanceof InputError ? new InputError(error.code, `${path}: ${error.message}`) : error;
  }
}
