import { execa } from 'execa';
import { ProgramRefusal, UsageError } from '../base/errors.js';
import { LIMITS } from '../base/limits.js';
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

/** Runs a program with no shell. Throws only when it cannot be started or does not finish. */
export async function tryProgram(
  program: Program,
  args: readonly string[],
  { input = '', env, timeoutSeconds = 300 }: RunOptions = {},
): Promise<Finished> {
  const [name, file] = typeof program === 'string' ? [program, fileOf(program)] : [program.file, program.file];
  const result = await execa(file, args, {
    input,
    env,
    timeout: timeoutSeconds * 1000,
    maxBuffer: LIMITS.inputBytes,
    stripFinalNewline: false,
    reject: false,
  });
  if (result.timedOut) throw new ProgramTimeout(`${name} did not finish within ${timeoutSeconds} seconds`);
  if (result.isMaxBuffer) throw new UsageError(`${name} printed more than the input limit`);
  if (result.signal) throw new UsageError(`${name} was stopped by ${result.signal}`);
  if (result.exitCode === undefined) {
    const reason = result.code === 'ENOENT' ? 'not found' : (result.code ?? 'it failed to start');
    const advice = typeof program === 'string' ? ` Install ${name}, or set ${VARIABLES[program]} to its path.` : '';
    throw new UsageError(`cannot run ${file}: ${reason}.${advice}`);
  }
  return { succeeded: result.exitCode === 0, stdout: result.stdout, stderr: result.stderr };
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
  output: 1 | 2;
  /** Ends it at once. */
  kill?: AbortSignal;
  /** It cannot stop cleanly, so it is shielded from Ctrl-C and left to finish. */
  mustFinish?: boolean;
}

/** Runs a program that changes the cluster, with no time limit. If we are interrupted, we end only after it has. */
export async function runAloud(tool: Tool, args: readonly string[], options: AloudOptions): Promise<void> {
  const { env, output, kill, mustFinish: detached = false } = options;
  const child = execa(fileOf(tool), args, {
    env,
    detached,
    stdio: ['ignore', output, 2],
    forceKillAfterDelay: false,
    reject: false,
  });
  kill?.addEventListener('abort', () => child.kill('SIGKILL'));
  const stop = (): Promise<unknown> => {
    if (!detached) child.kill('SIGTERM');
    return child;
  };
  const { failed } = await whenInterrupted(stop, () => child);
  if (failed) throw new ProgramRefusal(`${tool} ${args[0]} failed`);
}
