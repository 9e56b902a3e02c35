// Prints docs/commands.md from what `--help` shows, or docs/findings.md from the catalogue.
import { summaryPage } from '../explain/text.js';
import { paragraphs } from '../../lib/format.js';
import { EXIT, type Command, type Description, type Subcommands } from './command.js';
import { CLUSTER_FLAGS } from './connect.js';
import type { Flag, Flags } from './flags.js';
import { byTask, POST_RENDERER, spell } from './help.js';
import { print } from '../../system/terminal.js';
import { OPTION_FLAGS } from './options.js';
import { render } from '../post-render.js';

type NamedFlag = [name: string, flag: Flag];

/** Flags that many commands have together. The page lists each group once, and links to it. */
const GROUPS: [title: string, flags: Flags][] = [
  ['Naming flags', OPTION_FLAGS],
  ['Cluster flags', CLUSTER_FLAGS],
];

const isSame = ([name, { help }]: NamedFlag, [otherName, other]: NamedFlag): boolean =>
  name === otherName && help === other.help;

const groupsOf = ({ flags }: Command): typeof GROUPS =>
  GROUPS.filter(([, group]) => Object.keys(group).every((name) => name in flags));

function ungroupedFlags(command: Command): NamedFlag[] {
  const covered = groupsOf(command).flatMap(([, group]) => Object.entries(group));
  return Object.entries(command.flags).filter((entry) => !covered.some((other) => isSame(entry, other)));
}

function bulletList(entries: NamedFlag[]): string {
  return entries.map(([name, flag]) => `- \`${spell(name, flag)}\`: ${flag.help.replace(/[*<]/g, '\\$&')}\n`).join('');
}

function section(command: Command, { about, example }: Description, shared: NamedFlag[]): string {
  const isShared = (entry: NamedFlag): boolean => shared.some((other) => isSame(entry, other));
  const entries = ungroupedFlags(command);
  const also = [
    ...entries.filter(isShared).map((entry) => `\`${spell(...entry)}\``),
    ...groupsOf(command).map(([title]) => `[${title.toLowerCase()}](#${title.toLowerCase().replace(' ', '-')})`),
  ];
  return paragraphs(
    `${about}\n`,
    `\`\`\`text\n${command.usage.replace(/^ +/gm, '')}\n$ ${example}\n\`\`\`\n`,
    bulletList(entries.filter((entry) => !isShared(entry))) + (also.length > 0 ? `- ${also.join(', ')}\n` : ''),
  );
}

/** The flags that two or more commands have, each once. A value such as `text|json` differs by command, and is left out. */
function sharedAmong(commands: Command[]): NamedFlag[] {
  const all = commands.flatMap(ungroupedFlags);
  const isSecondUse = (entry: NamedFlag, index: number): boolean =>
    all.slice(0, index).filter((other) => isSame(entry, other)).length === 1;
  return all.filter(isSecondUse).map(([name, { short, alias, help }]) => [name, { short, alias, help }]);
}

async function page(subcommands: Subcommands): Promise<string> {
  const commands = new Map<string, Command>();
  for (const [name, subcommand] of subcommands) commands.set(name, (await subcommand.load()).command);
  const shared = sharedAmong([render, ...commands.values()]);
  return paragraphs(
    '# Commands\n',
    '<!-- Printed from the source of --help by "npm run docs". -->\n',
    'Each also runs as `helm talos-hash COMMAND`. `FILE` is a rendered stream; `-` or none is stdin.\n',
    '## Post-render\n',
    section(render, POST_RENDERER, shared),
    ...byTask(subcommands).flatMap(([title, members]) => [
      `## ${title}\n`,
      ...[...members].flatMap(([name, each]) => [`### ${name}\n`, section(commands.get(name)!, each, shared)]),
    ]),
    ...GROUPS.flatMap(([title, flags]) => [`## ${title}\n`, bulletList(Object.entries(flags))]),
    '## Other shared flags\n',
    bulletList(shared),
  );
}

export function reference(subcommands: Subcommands): Command {
  return {
    usage: 'talos-hash reference [--findings]',
    flags: { findings: { help: 'print the table of findings instead' } },
    async run(args) {
      print(args.has('findings') ? summaryPage() : await page(subcommands));
      return EXIT.fine;
    },
  };
}
