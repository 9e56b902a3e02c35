import type { Command, HereDoc, SyntaxNode } from 'unbash';
import type { KubectlCall } from './kubectl.js';
import { programOf } from './values/programs.js';
import { descendants, type Shell } from './values/shell.js';
import type { Variables } from './values/variables.js';

/** Programs that hand text on unchanged, or only look at it. */
const CARRIERS = new Set([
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

type CallOf = (node: SyntaxNode) => KubectlCall | undefined;

export interface Delivery {
  /** The kubectl calls that read the heredoc. */
  calls: KubectlCall[];
  /** Programs that may change or extend its text before kubectl reads it. */
  alteredBy: string[];
}

/** Programs that, in a function that is fed text, are likely to read it. */
const READS_INPUT = /^(cat|tee|envsubst|sed|awk|tr|jq|yq|perl)$/;

/** What takes the output of `node`: the rest of its pipeline, a loop or a test around it, and so for each call of its function. */
export function downstream(shell: Shell, node: SyntaxNode, seen = new Set<SyntaxNode>()): SyntaxNode[] {
  const chain = shell.ancestry(node);
  return chain.flatMap((each, index): SyntaxNode[] => {
    const inner = chain[index - 1];
    if (each.type === 'For' || each.type === 'Case' || each.type === 'TestCommand') {
      return inner && inner.type !== 'CompoundList' && inner.type !== 'CaseItem' ? [each] : [];
    }
    if (seen.has(each)) return [];
    seen.add(each);
    if (each.type === 'Function') return shell.functions.callsOf(each).flatMap((call) => downstream(shell, call, seen));
    if (each.type === 'Pipeline') {
      // The callers go on to read each stage, which costs about ten steps.
      shell.spend(10 * each.commands.length);
      return each.commands.filter(({ pos }) => pos > (inner?.pos ?? Infinity));
    }
    if (each.type === 'Assignment') return shell.readsOf(each.name).flatMap((read) => downstream(shell, read, seen));
    return each.type === 'Command' || each.type === 'Redirected' ? [each] : [];
  });
}

function outputFiles(node: SyntaxNode, variables: Variables): string[] {
  if (node.type !== 'Command' && node.type !== 'Redirected') return [];
  const redirected = node.redirects.flatMap((redirect) =>
    redirect.type === 'Redirect' && /^>[>|]?$/.test(redirect.operator) && redirect.descriptor === undefined
      ? (redirect.target ?? [])
      : [],
  );
  const teed =
    node.type === 'Command' && programOf(node) === 'tee' ? node.args.filter((word) => word.type === 'Word') : [];
  return [...redirected, ...teed].map((word) => variables.textOf(word)).filter((file) => !/^(-|\/dev\/)/.test(file));
}

/** All that a heredoc's text reaches, also inside the functions and groups that are fed it. */
function reachedBy(heredoc: HereDoc, variables: Variables, callOf: CallOf): SyntaxNode[] {
  const { shell } = variables;
  const readsInput = (node: SyntaxNode): boolean => callOf(node)?.flags.get('filename') === '-';
  const seen = new Set<SyntaxNode>();
  const reached = new Set(downstream(shell, heredoc, seen));
  for (const node of reached) {
    const isFed = shell.feedersOf(node).some((feeder) => feeder === heredoc || reached.has(feeder) || seen.has(feeder));
    const body = node.type === 'Command' ? shell.functions.named(programOf(node))?.body : node;
    if (!body || callOf(node) || !(isFed || shell.functionAround(node))) continue;
    const inside = new Set(descendants(body));
    for (const command of inside) {
      if (command.type !== 'Command') continue;
      if (shell.feedersOf(command).some((feeder) => feeder !== heredoc && inside.has(feeder))) continue;
      const program = programOf(command);
      const next = downstream(shell, command).filter((each) => inside.has(each));
      const mayRead = READS_INPUT.test(program) || shell.parentOf(command)?.type === 'Pipeline';
      const passesOn = isFed && mayRead && (next.some(readsInput) || program === 'cat' || program === 'tee');
      if (passesOn || readsInput(command)) for (const each of next) reached.add(each);
    }
  }
  return [...reached];
}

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

/** Follows a heredoc's text through pipes, functions, variables and files, as far as kubectl. */
export function deliveryOf(heredoc: HereDoc, variables: Variables, callOf: CallOf): Delivery {
  const { shell } = variables;
  const reached = reachedBy(heredoc, variables, callOf);
  const files = new Set(reached.flatMap((node) => outputFiles(node, variables)));
  const usesFile = (command: Command): boolean =>
    descendants(command).some(
      (node) => node.type === 'Word' && files.has(variables.textOf(node).replace(/^--?\w+=/, '')),
    );
  const fileUsers = files.size > 0 ? shell.commands.filter(usesFile) : [];

  const route = [...reached, ...fileUsers].filter((node) => node.type === 'Command');
  const readers = [...new Set(route.flatMap((command) => callOf(command) ?? []))].filter(({ flags }) =>
    flags.has('filename'),
  );
  // What follows kubectl, in a pipe or around a substitution, gets kubectl's output and not the heredoc.
  const afterKubectl = new Set(readers.flatMap(({ command }) => (command ? downstream(shell, command) : [])));
  const alters = (command: Command): boolean => {
    const program = programOf(command);
    return !callOf(command) && !afterKubectl.has(command) && !CARRIERS.has(program) && !shell.functions.named(program);
  };
  const startsDocument = (command: Command): boolean =>
    /^[^]{0,200}?---/.test(shell.text.slice(command.pos, Math.max(...descendants(command).map(({ end }) => end))));
  const isDelivered = (node: SyntaxNode): boolean =>
    readers.some(({ command }) => command === node) ||
    outputFiles(node, variables).length > 0 ||
    (node.type === 'Command' &&
      route.includes(node) &&
      !!shell.functions.named(programOf(node)) &&
      shell.feedersOf(node).length > 0);
  const extenders = route
    .filter((command) => !afterKubectl.has(command) && reached.includes(command))
    .flatMap((command) => nextPrinter(command, variables, isDelivered) ?? [])
    .filter((printer) => !route.includes(printer) && !startsDocument(printer));
  const appends = (command: Command): boolean =>
    !reached.includes(command) &&
    outputFiles(command, variables).some((file) => files.has(file)) &&
    command.redirects.some(({ operator }) => operator === '>>') &&
    !startsDocument(command);
  const alteredBy = [
    ...[...route.filter(alters), ...extenders].map(programOf),
    ...fileUsers.filter(appends).map(() => '>>'),
  ];
  return { calls: readers, alteredBy: [...new Set(alteredBy)] };
}
