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
export type Program = keyof typeof VARIABLES;

export interface RunOptions {
  input?: string | undefined;
  env?: Record<string, string>;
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
  const file = process.env[VARIABLES[program]] || program;
  const result = await execa(file, args, {
    input,
    env,
    timeout: timeoutSeconds * 1000,
    maxBuffer: LIMITS.inputBytes,
    stripFinalNewline: false,
    reject: false,
  });
  if (result.timedOut) throw new ProgramTimeout(`${program} did not finish within ${timeoutSeconds} seconds`);
  if (result.isMaxBuffer) throw new UsageError(`${program} printed more than the input limit`);
  if (result.signal) throw new UsageError(`${program} was stopped by ${result.signal}`);
  if (result.exitCode === undefined) {
    const reason = result.code === 'ENOENT' ? 'not found' : (result.code ?? 'it failed to start');
    throw new UsageError(
      `cannot run ${file}: ${reason}. Install ${program}, or set ${VARIABLES[program]} to its path.`,
    );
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
