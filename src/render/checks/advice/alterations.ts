import type { Command, SyntaxNode } from 'unbash';
import { unique } from '../../../lib/collections.js';
import { deliveryOf, downstream, outputFiles, type CallOf } from '../../../naming/jobs/delivery.js';
import type { Heredoc } from '../../../naming/jobs/heredoc.js';
import { programOf } from '../../../naming/jobs/programs.js';
import { descendants } from '../../../naming/jobs/shell.js';
import type { Variables } from '../../../naming/jobs/variables.js';

/** Programs that pass text on unchanged, or only look at it. The empty name is that of a bare assignment. */
const PASS_THROUGH_PROGRAMS = new Set([
  '',
  'cat',
  'tee',
  'echo',
  'printf',
  'read',
  'rm',
  'trap',
  'chmod',
  'ls',
  'test',
  '[',
  'local',
  'export',
  'diff',
]);

/** The first command that prints into the same pipe or file after `source` has. */
function nextPrinter(
  source: SyntaxNode,
  variables: Variables,
  isDelivered: (node: SyntaxNode) => boolean,
): Command | undefined {
  const { shell } = variables;
  const prints = (node: SyntaxNode): node is Command =>
    node.type === 'Command' &&
    ['echo', 'printf', 'cat'].includes(programOf(node)) &&
    node.suffix.some((each) => each.type !== 'Word' || each.value.trim() !== '') &&
    !node.redirects.some(({ operator }) => operator.startsWith('>'));
  for (const node of shell.ancestry(source)) {
    const list = shell.parentOf(node);
    if (node.type === 'Pipeline' ? node.commands.some(isDelivered) : isDelivered(node)) return undefined;
    if (node.type === 'Assignment' || node.type === 'Function') return undefined;
    if (list?.type !== 'CompoundList' && list?.type !== 'Script' && list?.type !== 'AndOr') continue;
    if (!downstream(shell, list).some(isDelivered)) continue;
    const later = list.commands.filter(({ pos }) => pos > node.pos).flatMap(descendants);
    const isCaptured = (each: SyntaxNode): boolean =>
      shell.ancestry(each).some((outer) => outer.type === 'Word' && outer.pos > node.pos);
    const [printer] = later
      .filter(prints)
      .filter((each) => !isCaptured(each))
      .sort((left, right) => left.pos - right.pos);
    if (printer) return printer;
  }
  return undefined;
}

/** The programs between a heredoc and kubectl that may change its text, as `sed` does, or add to it, as `echo` does. */
function alteringPrograms(heredoc: Heredoc, variables: Variables, callOf: CallOf): string[] {
  const { shell } = variables;
  const { reached, files, fileUsers, route, calls } = deliveryOf(heredoc.node, variables, callOf);
  // What follows kubectl, in a pipe or around a substitution, gets kubectl's output and not the heredoc.
  const afterKubectl = new Set(calls.flatMap(({ command }) => (command ? downstream(shell, command) : [])));
  const alters = (command: Command): boolean => {
    const program = programOf(command);
    return (
      !callOf(command) &&
      !afterKubectl.has(command) &&
      !PASS_THROUGH_PROGRAMS.has(program) &&
      !shell.functions.named(program)
    );
  };
  // Text that begins with `---` is another document, and leaves this one as it is.
  const startsDocument = (command: Command): boolean =>
    /^[^]{0,200}?---/.test(shell.text.slice(command.pos, Math.max(...descendants(command).map(({ end }) => end))));
  const isDelivered = (node: SyntaxNode): boolean =>
    calls.some(({ command }) => command === node) ||
    outputFiles(node, variables).length > 0 ||
    (node.type === 'Command' &&
      route.includes(node) &&
      !!shell.functions.named(programOf(node)) &&
      shell.feedersOf(node).length > 0);
  const laterPrinters = route
    .filter((command) => !afterKubectl.has(command) && reached.includes(command))
    .flatMap((command) => nextPrinter(command, variables, isDelivered) ?? [])
    .filter((printer) => !route.includes(printer) && !startsDocument(printer));
  const appends = (command: Command): boolean =>
    !reached.includes(command) &&
    outputFiles(command, variables).some((file) => files.has(file)) &&
    command.redirects.some(({ operator }) => operator === '>>') &&
    !startsDocument(command);
  return unique([
    ...[...route.filter(alters), ...laterPrinters].map(programOf),
    ...fileUsers.filter(appends).map(() => '>>'),
  ]);
}

/** What may change or extend a heredoc's text before kubectl reads it. `next` is the script's following heredoc. */
export function alterationsOf(
  heredoc: Heredoc,
  next: Heredoc | undefined,
  variables: Variables,
  callOf: CallOf,
): string[] {
  const programs = alteringPrograms(heredoc, variables, callOf);
  // An indented heredoc with no kind of its own can only be more of the same document.
  const following = next?.expansion.text ?? '';
  const continues = /^\s*?(?<![^\n]) +[\w"'-]/.test(following) && !/\bkind:/.test(following);
  return continues && programs.length === 0 ? ['another heredoc'] : programs;
}
