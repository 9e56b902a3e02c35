import { version } from '../../package.json';
import { STDIN } from '../system/files.js';
import { InputError, UsageError } from '../lib/errors.js';
import { inputFinding } from '../lib/findings/finding.js';
import { formatFindings, indented } from '../lib/format.js';
import { withoutValues } from '../lib/secrets/messages.js';
import { EXIT, parseLine, type ExitStatus } from './cli/command.js';
import { helpFor, POST_RENDERER, unknownCommand } from './cli/help.js';
import { isTerminal, print, printError } from '../system/terminal.js';
import { isHelm4Plugin, refuse, render } from './post-render.js';
import { ALL_SUBCOMMANDS, SUBCOMMANDS } from './cli/subcommands.js';

const overview = (): string => helpFor(render, POST_RENDERER, SUBCOMMANDS);

/** Under Helm 4 the text goes out as a refusal, since Helm would take anything else on stdout for the manifest. */
function show(text: string): ExitStatus {
  if (isHelm4Plugin()) return refuse(text, EXIT.usage);
  print(text);
  return EXIT.fine;
}

function unexpectedOperand(word: string): UsageError {
  if (SUBCOMMANDS.has(word))
    return new UsageError(`the command "${word}" must come first, and cannot run as a post-renderer`);
  if (/[./]/.test(word))
    return new UsageError(`unknown command "${word}"; the post-renderer reads its stream from stdin`);
  return unknownCommand(word, SUBCOMMANDS);
}

async function dispatch(argv: readonly string[]): Promise<ExitStatus> {
  const subcommand = isHelm4Plugin() ? undefined : ALL_SUBCOMMANDS.get(argv[0] ?? '');
  const command = subcommand ? (await subcommand.load()).command : render;
  const words = argv.slice(subcommand ? 1 : 0);
  const args = await (command.parse?.(words) ?? parseLine(words, command));
  if (args.has('version') && !command.flags.version) return show(`${version}\n`);
  if (args.has('help')) return show(subcommand ? helpFor(command, subcommand) : overview());
  if (args.has('show-secrets')) (await import('../system/program-errors.js')).showErrorsInFull();
  if (subcommand) return command.run(args);

  const operand = args.operands.find((word) => word !== '-');
  if (operand !== undefined) throw unexpectedOperand(operand);
  if (!(await isTerminal(STDIN))) return render.run(args);
  printError(overview());
  return EXIT.usage;
}

/** Under TALOS_HASH_DEBUG=1 the launcher turns on source maps, so that each frame names a line of src/. */
function stackOf(error: unknown): string {
  if (process.env.TALOS_HASH_DEBUG !== '1' || !(error instanceof Error)) return '';
  // Only the frames: an error's other fields can hold a program's output, and so a secret.
  return (error.stack?.match(/^ +at .*/gm) ?? []).map((frame) => `${frame}\n`).join('');
}

function reportError(error: unknown): ExitStatus {
  const message = indented(error instanceof Error ? error.message : String(error));
  const stack = stackOf(error);
  if (error instanceof InputError)
    return refuse(formatFindings([inputFinding(error.code, message)]) + stack, EXIT.findings);
  if (error instanceof UsageError) return refuse(`talos-hash: ${message}\n${stack}`, EXIT.usage);
  return refuse(`talos-hash: internal error: ${withoutValues(message)}\n${stack}`, EXIT.findings);
}

void dispatch(process.argv.slice(2))
  .catch(reportError)
  // The report could not be written either.
  .catch(() => EXIT.usage)
  .then((status) => {
    process.exitCode = status;
    // The post-renderer has written everything, so it need not wait for Node to shut down.
    if (!SUBCOMMANDS.has(process.argv[2] ?? '')) process.exit();
  });
