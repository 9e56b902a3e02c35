/** Wrong usage, or a missing file, program or cluster: exit status 2. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}

/** A program ran to its end and said no, as against one that is missing, was killed or timed out. */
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

/** A reader may go on past text that is not YAML, but never past a limit. */
export function isInvalidYaml(error: unknown): error is InputError {
  return error instanceof InputError && error.code === 'invalid-yaml';
}
