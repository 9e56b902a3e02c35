import { fstatSync, writeSync } from 'node:fs';
import { attempt, readInput, STDIN, retryUntilReady } from './files.js';
import { UsageError } from '../lib/errors.js';
import { oneLine, visible } from '../lib/format.js';

/** Tells the user one line on stderr, while a command is still at work. */
export type Say = (line: string) => void;

export const STDOUT = 1;
export const STDERR = 2;

function writeAll(descriptor: number, content: string | Buffer): void {
  const bytes = typeof content === 'string' ? Buffer.from(content) : content;
  for (let written = 0; written < bytes.length;)
    written += retryUntilReady(() => writeSync(descriptor, bytes, written));
}

/** For YAML that another program reads, whose bytes must not change. */
export function printVerbatim(content: string | Buffer): void {
  attempt('write the output', () => writeAll(STDOUT, content));
}

export function print(text: string): void {
  printVerbatim(visible(text));
}

export function printError(text: string): void {
  try {
    writeAll(STDERR, visible(text));
  } catch {
    // stderr is closed, so only the exit status can report the error.
  }
}

export const say: Say = (line) => printError(`${oneLine(line)}\n`);

export async function isTerminal(descriptor: number): Promise<boolean> {
  // The post-renderer always reads a pipe, and so need not load node:tty.
  return fstatSync(descriptor).isCharacterDevice() && (await import('node:tty')).isatty(descriptor);
}

/** Reads the streams named on the command line. `-` is stdin, which is refused if it is a terminal. */
export async function readStreams(files: readonly string[]): Promise<Buffer[]> {
  const fromStdin = files.filter((file) => file === '-').length;
  if (fromStdin > 1) throw new UsageError('only one stream can come from stdin');
  if (fromStdin > 0 && (await isTerminal(STDIN))) throw new UsageError('name a file, or pipe a stream in; see --help');
  return files.map(readInput);
}

/** Reads the only stream of a command: the file that it names, or else stdin. */
export async function readOneStream(operands: readonly string[], tooManyMessage = 'give one stream'): Promise<Buffer> {
  if (operands.length > 1) throw new UsageError(tooManyMessage);
  const [stream = Buffer.alloc(0)] = await readStreams([operands[0] ?? '-']);
  return stream;
}
