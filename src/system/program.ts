import { execFile, spawn, type ExecFileException } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { ProgramRefusal, UsageError } from '../lib/errors.js';
import { LIMITS } from '../lib/limits.js';
import { whenInterrupted } from './signals.js';

/** The variable that names each program, where it is not the one on PATH. */
const VARIABLES = {
  helm: 'HELM_BIN',
  kustomize: 'KUSTOMIZE_BIN',
  kubectl: 'KUBECTL_BIN',
  talosctl: 'TALOSCTL_BIN',
  git: 'GIT_BIN',
} as const;
type Tool = keyof typeof VARIABLES;
/** One of ours, or a file that the user named. */
type Program = Tool | { file: string };

const fileOf = (tool: Tool): string => process.env[VARIABLES[tool]] || tool;

const execute = promisify(execFile);

export interface RunOptions {
  input?: string | undefined;
  env?: Record<string, string> | undefined;
  timeoutSeconds?: number;
}

export interface Finished {
  succeeded: boolean;
  stdout: string;
  stderr: string;
}

export class ProgramTimeout extends UsageError {}

/** The words for a flag, which are none if it has no value. */
export const flag = (name: string, value: string | undefined): string[] => (value ? [`--${name}=${value}`] : []);

/** Runs a program with no shell. Throws only when it cannot be started or does not finish. */
export async function tryProgram(
  program: Program,
  args: readonly string[],
  { input = '', env, timeoutSeconds = 300 }: RunOptions = {},
): Promise<Finished> {
  const [name, file] = typeof program === 'string' ? [program, fileOf(program)] : [program.file, program.file];
  try {
    const running = execute(file, args, {
      env: { ...process.env, ...env },
      timeout: timeoutSeconds * 1000,
      killSignal: 'SIGKILL',
      maxBuffer: LIMITS.inputBytes,
    });
    // A program may end without reading all of its input.
    running.child.stdin?.on('error', () => {}).end(input);
    const stop = (): void => void running.child.kill();
    return { succeeded: true, ...(await whenInterrupted(stop, () => running)) };
  } catch (error) {
    const { code, killed, signal, stdout = '', stderr = '' } = error as ExecFileException;
    if (code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') throw new UsageError(`${name} printed more than the input limit`);
    if (killed) throw new ProgramTimeout(`${name} did not finish within ${timeoutSeconds} seconds`);
    if (signal) throw new UsageError(`${name} was stopped by ${signal}`);
    if (typeof code === 'number') return { succeeded: false, stdout, stderr };
    const advice = typeof program === 'string' ? ` Install ${name}, or set ${VARIABLES[program]} to its path.` : '';
    throw new UsageError(`cannot run ${file}: ${code === 'ENOENT' ? 'not found' : code}.${advice}`);
  }
}

/** Returns stdout. A failure is reported as "`what` failed", in the program's own words. */
export async function runProgram(
  program: Program,
  args: readonly string[],
  what: string,
  options?: RunOptions,
): Promise<string> {
  const { succeeded, stdout, stderr } = await tryProgram(program, args, options);
  if (!succeeded) throw new ProgramRefusal(`${what} failed:\n${stderr.trim() || '(it gave no reason)'}`);
  return stdout;
}

interface AloudOptions {
  env?: Record<string, string>;
  /** The descriptor that gets its standard output. */
  output: 1 | 2 | 'ignore';
  /** Ends it at once. */
  kill?: AbortSignal;
  /** The signal that ends it if we are interrupted. Without one, it is shielded from Ctrl-C and left to finish. */
  interruption?: () => NodeJS.Signals;
}

/** Runs a program that changes the cluster, with no time limit. If we are interrupted, we end only after it has. */
export async function runWithOutputShown(tool: Tool, args: readonly string[], options: AloudOptions): Promise<void> {
  const { env, output, kill, interruption } = options;
  const child = spawn(fileOf(tool), args, {
    env: { ...process.env, ...env },
    detached: !interruption,
    stdio: ['ignore', output, 2],
    signal: kill,
    killSignal: 'SIGKILL',
  });
  const ended = once(child, 'exit').catch((error: Error) => [null, error.message]);
  const stop = (): Promise<unknown> => {
    if (interruption) child.kill(interruption());
    return ended;
  };
  const [status, cause] = await whenInterrupted(stop, () => ended);
  // With a status, it has printed its own reason.
  if (status !== 0) throw new ProgramRefusal(`${tool} ${args[0]} failed${cause ? `: ${cause}` : ''}`);
}
