// Finds the kubectl calls that read a heredoc. Names depend on it: those calls give its objects their namespace, and an
// object with no spec that only goes to `kubectl delete` is no template.
import type { Command, HereDoc, SyntaxNode } from 'unbash';
import { unique } from '../../lib/collections.js';
import type { KubectlCall } from './kubectl.js';
import { programOf } from './programs.js';
import { descendants, type Shell } from './shell.js';
import type { Variables } from './variables.js';

export type CallOf = (node: SyntaxNode) => KubectlCall | undefined;

/** The way that a heredoc's text takes through a script. */
export interface Delivery {
  /** What gets the text through pipes, functions and variables. */
  reached: SyntaxNode[];
  /** The files that the text is written to. */
  files: Set<string>;
  /** The commands that name one of those files. */
  fileUsers: Command[];
  /** Every command on the way: those that are reached, and the users of the files. */
  route: Command[];
  /** The kubectl calls that read the text. */
  calls: KubectlCall[];
}

/** When text is piped into a function, these are the programs in it that are likely to read that text. */
const READS_INPUT = /^(cat|tee|envsubst|sed|awk|tr|jq|yq|perl)$/;

/**
 * What may get the output of `node`: the rest of its pipeline, and the command, loop or test that it is a word of.
 * Output in a function is followed from each call, and output in `X=$(…)` from each read of X.
 */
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

/** The files that a command writes its output to, with `>` or `tee`. */
export function outputFiles(node: SyntaxNode, variables: Variables): string[] {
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

/** All that gets a heredoc's text, also inside the functions and `{ }` groups that it is piped into. */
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
  const calls = unique(route.flatMap((command) => callOf(command) ?? [])).filter(({ flags }) => flags.has('filename'));
  return { reached, files, fileUsers, route, calls };
}
