import {
  chmodSync,
  closeSync,
  existsSync,
  fstatSync,
  openSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { UsageError } from '../base/errors.js';
import { LIMITS, MEBIBYTE } from '../base/limits.js';

export const STDIN = 0;
export const STDOUT = 1;
export const STDERR = 2;

/** Turns a failed system call into a message that names the cause. */
export function attempt<Result>(what: string, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    const reason = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
    throw reason === undefined ? error : new UsageError(`cannot ${what}: ${reason}`);
  }
}

/** Our parent may have made a pipe non-blocking. */
function whenReady(transfer: () => number): number {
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

/** Stops one byte past the limit, which is enough for the reader to refuse the input. Pages that stay untouched cost nothing. */
function readAll(descriptor: number): Buffer {
  let bytes = Buffer.allocUnsafe(MEBIBYTE);
  let total = 0;
  while (total <= LIMITS.inputBytes) {
    if (total === bytes.length) {
      const larger = Buffer.allocUnsafe(Math.min(16 * total, LIMITS.inputBytes + 1));
      bytes.copy(larger);
      bytes = larger;
    }
    const count = whenReady(() => readSync(descriptor, bytes, total, bytes.length - total, null));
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

function writeAll(descriptor: number, content: string | Buffer): void {
  const bytes = typeof content === 'string' ? Buffer.from(content) : content;
  for (let written = 0; written < bytes.length;) written += whenReady(() => writeSync(descriptor, bytes, written));
}

export function print(content: string | Buffer): void {
  attempt('write the output', () => writeAll(STDOUT, content));
}

export function printError(text: string): void {
  try {
    writeAll(STDERR, text);
  } catch {
    // With stderr closed, the exit status is all that can speak.
  }
}

export async function isTerminal(descriptor: number): Promise<boolean> {
  // Loading node:tty costs milliseconds that a pipe never needs to spend.
  return fstatSync(descriptor).isCharacterDevice() && (await import('node:tty')).isatty(descriptor);
}

/** Reads streams named on the command line, and does not wait for one that nobody is piping in. */
export async function readStreams(files: readonly string[]): Promise<Buffer[]> {
  const fromStdin = files.filter((file) => file === '-').length;
  if (fromStdin > 1) throw new UsageError('only one stream can come from stdin');
  if (fromStdin > 0 && (await isTerminal(STDIN))) throw new UsageError('name a file, or pipe a stream in; see --help');
  return files.map(readInput);
}

/** Swaps a file's content in one step, through any link to it, and keeps its mode. */
export function replaceFile(file: string, content: string | Buffer): void {
  attempt(`write ${file}`, () => {
    const real = existsSync(file) ? realpathSync(file) : file;
    const temporary = `${real}.${process.pid}.tmp`;
    const mode = statSync(real, { throwIfNoEntry: false })?.mode;
    try {
      writeFileSync(temporary, content, { flag: 'wx', flush: true, mode });
      if (mode !== undefined) chmodSync(temporary, mode);
      renameSync(temporary, real);
    } finally {
      rmSync(temporary, { force: true });
    }
  });
}
