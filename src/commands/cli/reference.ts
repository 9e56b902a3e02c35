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

type Entry = [name: string, flag: Flag];

const SETS: [title: string, flags: Flags][] = [
  ['Naming flags', OPTION_FLAGS],
  ['Cluster flags', CLUSTER_FLAGS],
];

const isSame = ([name, { help }]: Entry, [otherName, other]: Entry): boolean =>
  name === otherName && help === other.help;

const setsOf = ({ flags }: Command): typeof SETS =>
  SETS.filter(([, set]) => Object.keys(set).every((name) => name in flags));

function outsideSets(command: Command): Entry[] {
  const covered = setsOf(command).flatMap(([, set]) => Object.entries(set));
  return Object.entries(command.flags).filter((entry) => !covered.some((other) => isSame(entry, other)));
}

function list(entries: Entry[]): string {
  return entries.map(([name, flag]) => `- \`${spell(name, flag)}\`: ${flag.help.replace(/[*<]/g, '\\$&')}\n`).join('');
}

function section(command: Command, { about, example }: Description, shared: Entry[]): string {
  const isShared = (entry: Entry): boolean => shared.some((other) => isSame(entry, other));
  const entries = outsideSets(command);
  const also = [
    ...entries.filter(isShared).map((entry) => `\`${spell(...entry)}\``),
    ...setsOf(command).map(([title]) => `[${title.toLowerCase()}](#${title.toLowerCase().replace(' ', '-')})`),
  ];
  return paragraphs(
    `${about}\n`,
    `\`\`\`text\n${command.usage.replace(/^ +/gm, '')}\n$ ${example}\n\`\`\`\n`,
    list(entries.filter((entry) => !isShared(entry))) + (also.length > 0 ? `- ${also.join(', ')}\n` : ''),
  );
}

/** The flags that several commands have, each once. Their values, such as formats, stand with each command. */
function sharedAmong(commands: Command[]): Entry[] {
  const all = commands.flatMap(outsideSets);
  return all
    .filter((entry, index) => all.filter((other, at) => at < index && isSame(entry, other)).length === 1)
    .map(([name, { short, alias, help }]) => [name, { short, alias, help }]);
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
    ...SETS.flatMap(([title, flags]) => [`## ${title}\n`, list(Object.entries(flags))]),
    '## Other shared flags\n',
    list(shared),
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
