import { execa } from 'execa';
import { ProgramRefusal, UsageError } from '../base/errors.js';
import { LIMITS } from '../base/limits.js';

/** The variable that names each program, where it is not the one on PATH. */
const VARIABLES = {
  helm: 'HELM_BIN',
  kustomize: 'KUSTOMIZE_BIN',
  kubectl: 'KUBECTL_BIN',
  talosctl: 'TALOSCTL_BIN',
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

/** Runs a program that changes the cluster, with its output on ours and no time limit. `kill` ends it at once. */
export async function runAloud(
  tool: Tool,
  args: readonly string[],
  { env, output, kill }: { env?: Record<string, string>; output: 1 | 2; kill?: AbortSignal },
): Promise<void> {
  // In a process group of its own, it gets no signal but ours: a second one would stop Helm before it records its state.
  const child = execa(fileOf(tool), args, { env, stdio: ['ignore', output, 2], detached: true, reject: false });
  kill?.addEventListener('abort', () => child.kill('SIGKILL'));
  const stop = (): Promise<unknown> => {
    process.kill(child.pid ?? 0, 'SIGTERM');
    return child;
  };
  const { failed } = await whenInterrupted(stop, () => child);
  if (failed) throw new ProgramRefusal(`${tool} ${args[0]} failed`);
}
