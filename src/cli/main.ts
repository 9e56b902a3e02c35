import { version } from '../../package.json';
import { STDIN } from '../adapters/files.js';
import { InputError, UsageError } from '../base/errors.js';
import { didYouMean } from '../base/text.js';
import { inputFinding } from '../findings/finding.js';
import { formatFindings, indented, paragraphs, table } from '../report/text.js';
import { EXIT, type Command, type ExitStatus } from './command.js';
import { Arguments, type Flags } from './flags.js';
import { isTerminal, print, printError } from './io.js';
import { isHelm4Plugin, refuse, render } from './render.js';
import { SUBCOMMANDS } from './subcommands.js';

const ABOUT = 'Names each TalosConfigTemplate of a rendered stream after its spec, and moves every consumer with it.';

const COMMON_FLAGS: Flags = {
  help: { short: 'h', help: 'show this help' },
  version: { help: 'show the version' },
};

/** The common flags come last, and give way to a command's own. */
const flagsOf = ({ flags }: Command): Flags => ({ ...flags, ...COMMON_FLAGS, ...flags });

function helpFor(command: Command, about: string): string {
  const flags = Object.entries(flagsOf(command)).map(([name, { short, value, help }]) => [
    `${short ? `-${short}, ` : '    '}--${name}${value ? ` ${value}` : ''}`,
    help,
  ]);
  const commands = [...SUBCOMMANDS].map(([name, subcommand]) => [name, subcommand.about]);
  return paragraphs(
    `Usage: ${command.usage}\n`,
    `${about}\n`,
    command === render ? `Commands, each with its own --help:\n${table(commands, '  ')}` : '',
    `Options:\n${table(flags, '  ')}`,
  );
}

/** Helm would take anything on stdout for the manifest. */
function show(text: string): ExitStatus {
  if (isHelm4Plugin()) return refuse(text, EXIT.usage);
  print(text);
  return EXIT.fine;
}

function strayOperand(word: string): UsageError {
  if (SUBCOMMANDS.has(word))
    return new UsageError(`the command "${word}" must come first, and cannot run as a post-renderer`);
  const advice = /[./]/.test(word)
    ? 'the post-renderer reads its stream from stdin'
    : didYouMean(word, SUBCOMMANDS.keys()).trim();
  return new UsageError(`unknown command "${word}"; ${advice}`);
}

async function dispatch(argv: readonly string[]): Promise<ExitStatus> {
  const subcommand = isHelm4Plugin() ? undefined : SUBCOMMANDS.get(argv[0] ?? '');
  const command = subcommand ? (await subcommand.load()).command : render;
  const words = argv.slice(subcommand ? 1 : 0);
  const asksForHelp = words.includes('--help') || words.includes('-h');
  const line = !command.readsOwnLine ? words : asksForHelp ? ['--help'] : ['--', ...words];
  const args = new Arguments(line, flagsOf(command));
  if (!command.passesOn) args.operands.push(...args.passedOn);
  if (args.has('version') && !command.flags.version) return show(`${version}\n`);
  if (args.has('help')) return show(helpFor(command, subcommand?.about ?? ABOUT));
  if (subcommand) return command.run(args);

  const stray = args.operands.find((word) => word !== '-');
  if (stray !== undefined) throw strayOperand(stray);
  if (!(await isTerminal(STDIN))) return render.run(args);
  printError(helpFor(render, ABOUT));
  return EXIT.usage;
}

function explain(error: unknown): ExitStatus {
  const message = indented(error instanceof Error ? error.message : String(error));
  if (error instanceof InputError) return refuse(formatFindings([inputFinding(error.code, message)]), EXIT.findings);
  if (error instanceof UsageError) return refuse(`talos-hash: ${message}\n`, EXIT.usage);
  return refuse(`talos-hash: internal error: ${message}\n`, EXIT.findings);
}

void dispatch(process.argv.slice(2))
  .catch(explain)
  .catch(() => EXIT.usage)
  .then((status) => (process.exitCode = status));
