/** Wrong usage, or a missing file, program or cluster: exit status 2. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}

/** A program exited with a failure status. One that is missing, was killed or timed out gives a plain UsageError. */
export class ProgramRefusal extends UsageError {}

/** Text that cannot be read. The message never quotes it. */
export class InputError extends Error {
  override readonly name = 'InputError';

  constructor(
    readonly code: 'invalid-yaml' | 'limit-exceeded',
    message: string,
    readonly offset = 0,
  ) {
    super(message);
  }
}

/** A caller may catch this and go on. It must let `limit-exceeded` end the run. */
export function isInvalidYaml(error: unknown): error is InputError {
  return error instanceof InputError && error.code === 'invalid-yaml';
}
