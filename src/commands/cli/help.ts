import { paragraphs, table } from '../../lib/format.js';
import { TASKS, type Command, type Description, type Subcommands } from './command.js';
import type { Flag, Flags } from './flags.js';

export const POST_RENDERER: Description = {
  about: 'Names each TalosConfigTemplate of a rendered stream after its spec, and moves every consumer with it.',
  example: 'helm template prod ./chart | talos-hash',
};

const COMMON_FLAGS: Flags = {
  help: { short: 'h', help: 'show this help' },
  version: { help: 'show the version' },
};

/** The common flags come last, and give way to a command's own. */
export function flagsOf({ flags }: Command): Flags {
  return { ...flags, ...COMMON_FLAGS, ...flags };
}

export function spell(name: string, { short, value }: Flag): string {
  return `${short ? `-${short}, ` : ''}--${name}${value ? ` ${value}` : ''}`;
}

export function byTask(subcommands: Subcommands): [title: string, commands: Subcommands][] {
  return Object.entries(TASKS).map(([task, title]) => [
    title,
    new Map([...subcommands].filter(([, subcommand]) => subcommand.task === task)),
  ]);
}

/** Whoever came through Helm may have no `talos-hash` on PATH. scripts/plugin/run.js sets this name. */
function asInvoked(lines: string): string {
  if (process.env.HELM_PLUGIN_NAME !== 'talos-hash-commands') return lines;
  return lines.replace(/(?<=^|\s)talos-hash(?=\s|$)/g, 'helm talos-hash');
}

function listCommands(subcommands: Subcommands): string[] {
  const width = Math.max(...[...subcommands.keys()].map((name) => name.length));
  return byTask(subcommands).map(([title, commands]) => {
    const rows = [...commands].flatMap(([name, { about, example }]) => [
      [name.padEnd(width), about],
      ['', `  $ ${asInvoked(example)}`],
    ]);
    return `${title}:\n${table(rows, '  ')}`;
  });
}

/** The text of `--help`. The post-renderer's also lists `subcommands`. */
export function helpFor(command: Command, { about, example }: Description, subcommands?: Subcommands): string {
  const flags = Object.entries(flagsOf(command)).map(([name, flag]) => [
    (flag.short ? '' : '    ') + spell(name, flag),
    flag.help,
  ]);
  return paragraphs(
    `Usage: ${asInvoked(command.usage)}\n`,
    `${about}\n  $ ${asInvoked(example)}\n`,
    ...(subcommands ? listCommands(subcommands) : []),
    `${subcommands ? 'Options of the post-renderer (each command has its own --help)' : 'Options'}:\n${table(flags, '  ')}`,
  );
}
