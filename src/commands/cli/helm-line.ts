// A command line on which the flags of `helm upgrade` are mixed in with ours, as in
// `upgrade prod ./chart -f values.yaml --yes`.
import { takeHelmFlags, valuesOf } from '../../system/helm/arguments.js';
import { upgradeFlags } from '../../system/helm/helm-upgrade.js';
import { HELM_OVERRIDES } from '../../system/kubectl/connection.js';
import { parseLine } from './command.js';
import type { Destination } from './connect.js';
import { spellingsOf, type Arguments, type Flags } from './flags.js';

/** For the commands that take Helm's flags, where `--kube-context` is one of those. */
export const CONTEXT_FLAG: Flags = { context: { value: 'NAME', help: "the same as Helm's --kube-context" } };

/** Asks the installed Helm which flags it has. Those become `helmFlags`, even where `flags` has the same name. */
export async function parseHelmLine(words: readonly string[], flags: Flags): Promise<Arguments> {
  if (words.includes('--help') || words.includes('-h')) return parseLine(['--help'], { flags });
  const known = await upgradeFlags();
  const { flags: helmFlags, rest } = takeHelmFlags(words, known);
  const args = parseLine(rest, { flags }, [...known.keys()]);
  args.helmFlags.push(...helmFlags);
  return args;
}

/**
 * Whether a line names a release and a chart, for a command that also has a form with one operand and no need of Helm.
 * Helm is not asked, so the value of a flag that is not among `flags` counts as an operand.
 */
export function hasTwoOperands(words: readonly string[], flags: Flags): boolean {
  const spellings = spellingsOf(flags);
  const line = words.includes('--') ? words.slice(0, words.indexOf('--')) : words;
  const isOperand = (word: string, index: number): boolean =>
    !/^-./.test(word) && !spellings.get(line[index - 1] ?? '')?.value;
  return line.filter(isOperand).length >= 2;
}

/** kubectl has to reach the cluster that Helm will, as the same user. */
export function destinationOf(args: Arguments): Destination {
  const all = (name: string): string[] => valuesOf(args.helmFlags, name);
  const last = (name: string): string | undefined => all(name).at(-1);
  const overrides = Object.keys(HELM_OVERRIDES)
    .filter((name) => last(name) !== undefined)
    .map((name) => [name, name === 'kube-as-group' ? all(name).join() : last(name)] as const);
  return {
    kubeconfig: last('kubeconfig'),
    context: last('kube-context') ?? args.last('context'),
    namespace: last('namespace'),
    overrides: Object.fromEntries(overrides),
  };
}
