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

export interface Subcommand {
  about: string;
  /** Lazy, so that the post-renderer starts without it. */
  load(): Promise<{ command: Command }>;
}
