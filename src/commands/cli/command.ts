import type { Arguments, Flags } from './flags.js';

export const EXIT = { fine: 0, findings: 1, usage: 2, rolls: 3 } as const;
export type ExitStatus = (typeof EXIT)[keyof typeof EXIT];

export interface Command {
  usage: string;
  flags: Flags;
  /** It hands whatever follows `--` to another program. For any other command, those are operands. */
  passesOn?: true;
  /** Another program's flags are mixed in with its own, so it gets the whole line as `passedOn`. */
  readsOwnLine?: true;
  run(args: Arguments): ExitStatus | Promise<ExitStatus>;
}

/** The headings of `--help`, in order. */
export const TASKS = {
  upgrade: 'Upgrade a release',
  gitops: 'Deploy with GitOps',
  test: 'Test a chart',
  understand: 'Work on machine configs and findings',
} as const;

export interface Description {
  about: string;
  /** One command line, as a user would type it. */
  example: string;
}

export interface Subcommand extends Description {
  /** An internal command, which serves our own scripts, has none. */
  task?: keyof typeof TASKS;
  /** Lazy, so that the post-renderer starts without it. */
  load(): Promise<{ command: Command }>;
}

export type Subcommands = ReadonlyMap<string, Subcommand>;
