import { Arguments, type Flags } from './flags.js';

export const EXIT = { fine: 0, findings: 1, usage: 2, rolls: 3 } as const;
export type ExitStatus = (typeof EXIT)[keyof typeof EXIT];

/**
 * What follows `talos-hash NAME`, and the code that runs it. The help, docs/commands.md and shell completion are all
 * printed from `usage` and `flags`. commands/guard/command.ts is a short example.
 */
export interface Command {
  /** One line for each form, as in `talos-hash migrate [FILE]`. */
  usage: string;
  flags: Flags;
  /** It hands whatever follows `--` to another program. For any other command, those words are operands. */
  passesOn?: true;
  /** Replaces `parseLine`, for a command that has Helm's flags among its own. See helm-line.ts. */
  parse?(words: readonly string[]): Arguments | Promise<Arguments>;
  run(args: Arguments): ExitStatus | Promise<ExitStatus>;
}

type Syntax = Pick<Command, 'flags' | 'passesOn'>;

const COMMON_FLAGS: Flags = {
  help: { short: 'h', help: 'show this help' },
  version: { help: 'show the version' },
};

/** A command's flags, and then each common one that it does not declare itself. */
export function flagsOf({ flags }: Syntax): Flags {
  return { ...flags, ...COMMON_FLAGS, ...flags };
}

export function parseLine(words: readonly string[], syntax: Syntax, alsoSuggested?: readonly string[]): Arguments {
  const args = new Arguments(words, flagsOf(syntax), alsoSuggested);
  if (!syntax.passesOn) args.operands.push(...args.passedOn.splice(0));
  return args;
}

/** The headings of `--help`, in order. */
export const TASKS = {
  upgrade: 'Upgrade a release',
  gitops: 'Deploy with GitOps',
  test: 'Test a chart',
  understand: 'Work on machine configs and findings',
  help: 'Get help',
} as const;

export interface Description {
  about: string;
  /** One command line, as a user would type it. */
  example: string;
}

/** What the list of commands knows of one without loading it. */
export interface Subcommand extends Description {
  /** Its heading in the list. An internal command, which serves our own scripts, has none. */
  task?: keyof typeof TASKS;
  load(): Promise<{ command: Command }>;
}

export type Subcommands = ReadonlyMap<string, Subcommand>;
