import type { Command, SyntaxNode } from 'unbash';
import { memoized } from '../../../lib/collections.js';
import { replacePlaceholders } from '../../../lib/placeholder.js';
import { hasToken, tokensToPlaceholders } from '../../../lib/tokens.js';
import type { ContainerText } from '../../../naming/jobs/containers.js';
import { downstream } from '../../../naming/jobs/delivery.js';
import type { Heredoc } from '../../../naming/jobs/heredoc.js';
import type { KubectlCall } from '../../../naming/jobs/kubectl.js';
import { programOf } from '../../../naming/jobs/programs.js';
import { descendants } from '../../../naming/jobs/shell.js';
import type { PossibleValues } from './possible-values.js';

/**
 * The words of some text that may reach the cluster and that we cannot edit, such as `sh -c "kubectl get job a"`.
 * If they hold both a template's type and its old name, that deserves a warning.
 */
export interface Mention {
  host: ContainerText;
  offset: number;
  words: ReadonlySet<string>;
}

const REACHES_CLUSTER = /kubectl|curl|configRef/i;
const COMPARES = /^(test|\[|[ef]?grep|awk|sed|jq|yq)$/;
const FLAGS_WITH_NAMES = ['patch', 'output', 'template', 'for', 'raw'];
const MAX_GUESSES = 20;

function mention(host: ContainerText, offset: number, texts: readonly string[]): Mention {
  // A namespace or a label may well share a template's name.
  const text = texts.join(' ').replace(/\s(-n|--namespace|-l|--selector)[ =]\S+/g, ' ');
  return { host, offset, words: new Set(text.split(/[^\w.-]+/)) };
}

/** The parts of a kubectl call that we cannot edit, such as the text of `--patch`. */
export function mentionIn(
  { host, command, flags, types, objects }: KubectlCall,
  more: readonly string[] = [],
): Mention {
  const listed = objects.length === 0 ? types : [];
  return mention(host, command?.pos ?? 0, [
    ...listed,
    ...FLAGS_WITH_NAMES.flatMap((flag) => flags.get(flag) ?? []),
    ...more,
  ]);
}

/** Every mention in a script. */
export function mentionsOf(
  host: ContainerText,
  variables: PossibleValues,
  calls: readonly KubectlCall[],
  heredocs: readonly Heredoc[],
): Mention[] {
  const { shell } = variables;
  const callOf = new Map(calls.map((call) => [call.command, call]));
  const heredocOf = new Map(heredocs.map((heredoc) => [heredoc.node, heredoc]));

  const valuesFrom = (write: SyntaxNode): string[] => {
    if (write.type === 'For') return (write.wordlist ?? []).map((word) => variables.textOf(word));
    return write.type === 'Assignment' && write.value.type === 'Word' ? [variables.textOf(write.value)] : [];
  };
  const guess = (name: string): string =>
    [variables.environment.get(name)?.text ?? [], ...variables.writesOf(name).slice(0, MAX_GUESSES).map(valuesFrom)]
      .flat()
      .join(' ');
  /**
   * Replaces each variable by all the values that it may hold, also in quoted text that an inner shell would expand.
   */
  const filled = (text: string): string =>
    replacePlaceholders(tokensToPlaceholders(text), (origin) => (/^\w+$/.test(origin) ? `\${${origin}}` : ' ')).replace(
      /\$(?:\{(\w+)[^{}]*\}|(\w+))/g,
      (_, braced?: string, bare?: string) => guess(braced ?? bare ?? ''),
    );
  const textsOf = (node: SyntaxNode): string[] => {
    if (node.type === 'Word') return [filled(variables.textOf(node))];
    if (node.type === 'HereString' && node.target) return textsOf(node.target);
    const heredoc = node.type === 'HereDoc' ? heredocOf.get(node) : undefined;
    return heredoc?.resources.length === 0 ? [filled(heredoc.expansion.text)] : [];
  };
  const textsIn = ({ name, suffix }: Command): string[] => [...(name ? [name] : []), ...suffix].flatMap(textsOf);
  const comparedIn = (node: SyntaxNode): string[] => {
    if (node.type === 'CaseItem') return node.pattern.flatMap(textsOf);
    if (node.type === 'TestCommand') return descendants(node).flatMap(textsOf);
    return node.type === 'Command' && COMPARES.test(programOf(node)) ? textsIn(node) : [];
  };

  // Many calls can lead to the same command, by way of one variable.
  const comparedUnder = memoized((node: SyntaxNode) => descendants(node).flatMap(comparedIn));

  const commands = shell.commands.map((command) => ({ command, texts: textsIn(command) }));
  const reaching = commands.filter(({ texts }) => texts.some((text) => REACHES_CLUSTER.test(text)));
  const holders = new Set(reaching.flatMap(({ command }) => shell.functionAround(command) ?? []));
  const wrappers = new Set(
    [...holders].flatMap((holder) => [...shell.functions.callersOf(holder)].map(({ name }) => name.value)),
  );
  const isMessage = (command: Command): boolean =>
    ['echo', 'printf'].includes(programOf(command)) &&
    !downstream(shell, command).some((node) => node.type === 'Command' && /^((ba)?sh|xargs)$/.test(programOf(node)));

  const inCommands = commands.flatMap(({ command, texts }): Mention[] => {
    const call = callOf.get(command);
    if (call && !call.runsProgram && ![call.verb, ...call.types].some(hasToken)) {
      const lists = call.verb === 'get' && call.objects.length === 0;
      const compared = lists ? downstream(shell, command).flatMap(comparedUnder) : [];
      const patches =
        call.verb === 'patch' ? [filled(call.flags.get('patch') ?? ''), ...command.redirects.flatMap(textsOf)] : [];
      return [mentionIn(call, [...compared, ...patches])];
    }
    const matters = wrappers.has(programOf(command)) || texts.some((text) => REACHES_CLUSTER.test(text));
    return matters && !isMessage(command) ? [mention(host, command.pos, texts)] : [];
  });
  const inBackticks = shell.nodes.flatMap((node) =>
    node.type === 'CommandExpansion' && node.script?.source !== undefined && REACHES_CLUSTER.test(filled(node.text))
      ? [mention(host, node.pos, [filled(node.text)])]
      : [],
  );
  return [...inCommands, ...inBackticks];
}
