import type { SyntaxNode } from 'unbash';
import { unique } from '../base/collections.js';
import { samePath, stringAt } from '../base/json.js';
import { hasPlaceholder, originsIn, placeholder } from '../base/placeholder.js';
import { countNewlines } from '../base/text.js';
import { hasToken, tokensToPlaceholders } from '../base/tokens.js';
import type { Problem } from '../findings/finding.js';
import { identify } from '../kube/identity.js';
import { ANNOTATION, type Place, type Resource } from '../kube/resource.js';
import { isRenamedKind, type Options } from '../options/options.js';
import { BlindSpots } from './advice/blind-spots.js';
import { mentionsOf, type Mention } from './advice/mentions.js';
import { deliveryOf, type Delivery } from './delivery.js';
import { kubectlCalls, type KubectlCall } from './kubectl.js';
import type { Container, ContainerText } from './values/containers.js';
import { Heredoc } from './values/heredoc.js';
import { descendants, Shell, variableRead } from './values/shell.js';
import { Variables } from './values/variables.js';

/** A heredoc that holds Kubernetes objects. */
export interface Manifest extends Delivery {
  heredoc: Heredoc;
  /** The origins of placeholders that really come from the chart. */
  hiddenInputs: string[];
  /** Those of the script's inputs that reach its heredocs. */
  inputs: Place[];
}

/** What one container does with one script, or with its own arguments. */
export interface Script {
  container: Container;
  manifests: Manifest[];
  calls: KubectlCall[];
  /** Calls whose object's name comes from the chart in a way that we cannot follow. */
  hiddenNames: Set<KubectlCall['objects'][number]>;
  mentions: Mention[];
  /** The ConfigMap entries and literal `env` values that feed it. */
  inputs: Place[];
  problems: Problem[];
}

/** These take nothing from a manifest but which object it is. */
const NAMING_VERBS = new Set(['delete', 'get', 'wait', 'describe', 'label', 'annotate', 'patch']);

/** The namespace that a value stands for; undefined for one that could be any. */
export function namespaceFrom(text: string | undefined, { namespace }: Resource): string | undefined {
  if (!text || text === placeholder('field:metadata.namespace')) return namespace;
  return hasPlaceholder(text) ? undefined : text;
}

export function namespaceFlag({ flags }: KubectlCall): string | undefined {
  const flag = flags.get('namespace');
  return flag && tokensToPlaceholders(flag);
}

/** The stream line of an offset in a script. Only a literal block keeps its lines. */
export function lineIn({ resource, path, expansion }: ContainerText, offset: number): number {
  const block = resource.blocks.find((each) => !each.folded && samePath(each.path, path));
  return resource.lineOf(path) + (block ? 1 + countNewlines(block.value, expansion.sourceOffset(offset)) : 0);
}

function holdsTemplate(text: string, options: Options): boolean {
  return [...text.matchAll(/\bkind["']?\s*:\s*["']?(\w+)/g)].some(([, kind]) => isRenamedKind(kind ?? '', options));
}

export function readScript(
  container: Container,
  host: ContainerText,
  shell: Shell,
  related: readonly Shell[],
  options: Options,
): Script {
  const variables = new Variables(shell, container.environment, related);
  const blindSpots = new BlindSpots(
    variables,
    container.mounted.flatMap(({ file }) => file ?? []),
  );
  const heredocs = shell.heredocs.map((node) => new Heredoc(host, node, variables));
  // Taken before any other command's variables are read.
  const inputs = [...host.inputs, ...variables.inputs];
  const calls = kubectlCalls(host, variables);
  const callOf = new Map<SyntaxNode | undefined, KubectlCall>(calls.map((call) => [call.command, call]));
  const problems: Problem[] = [];
  const unresolved = (offset: number, says: string, fix: string): void => {
    const orSkip = `, or annotate the ${container.workload.kind} ${ANNOTATION.skip}: "true" and pass --external for its templates.`;
    problems.push({
      code: 'unresolved-template',
      resource: host.resource,
      path: host.path,
      line: lineIn(host, offset),
      says,
      fix: fix + orSkip,
    });
  };

  const brokenAt = shell.errorAt ?? shell.heredocs.find(({ closing }) => !closing)?.pos;
  if (brokenAt !== undefined && heredocs.some(({ expansion }) => holdsTemplate(expansion.text, options))) {
    unresolved(
      brokenAt,
      'has a template in a script that is not valid shell',
      'mend the syntax; a closing delimiter stands alone on its line',
    );
  }

  const manifests = heredocs.flatMap((heredoc, index): Manifest[] => {
    if (brokenAt !== undefined || !/\bkind\b/.test(heredoc.expansion.text)) return [];
    const { splitExpansionAt } = heredoc;
    if (splitExpansionAt !== undefined && holdsTemplate(heredoc.expansion.text, options))
      unresolved(splitExpansionAt, 'has a template with a line break inside an expansion', 'write it on one line');
    const { calls: readers, alteredBy } = deliveryOf(heredoc.node, variables, (node) => callOf.get(node));
    const onlyNames = readers.length > 0 && readers.every(({ verb }) => NAMING_VERBS.has(verb));
    heredoc.read(({ value, offsetOf }) => {
      const written = stringAt(value, 'metadata', 'namespace') || readers.map(namespaceFlag).find(Boolean);
      const identity = identify(value, undefined);
      return {
        ...identity,
        name: hasPlaceholder(identity.name) ? undefined : identity.name,
        namespace: namespaceFrom(written, container.workload),
        value,
        host: { resource: host.resource, path: host.path, workload: container.workload },
        isOperand: onlyNames && value.spec === undefined,
        source: host.resource.source,
        blocks: [],
        finalScalar: undefined,
        lineOf: (path) => lineIn(host, offsetOf(path)),
      };
    });
    for (const { offset } of heredoc.unreadable.filter(({ text }) => holdsTemplate(text, options))) {
      unresolved(
        offset,
        'has a template in a heredoc that is not YAML until the script runs',
        'let each run-time value stand inside one scalar',
      );
    }
    // An indented heredoc straight after this one can only be more of the same document.
    const continues =
      /^\s*?(?<![^\n]) +[\w"'-]/.test(heredocs[index + 1]?.expansion.text ?? '') &&
      !/\bkind:/.test(heredocs[index + 1]?.expansion.text ?? '');
    const hidden = heredoc.expanded.filter(({ part, text }) => hasToken(text) && blindSpots.hidesChartInput(part));
    const hiddenInputs = unique(hidden.flatMap(({ text }) => originsIn(tokensToPlaceholders(text))));
    return [
      {
        heredoc,
        calls: readers,
        alteredBy: continues && alteredBy.length === 0 ? ['another heredoc'] : alteredBy,
        hiddenInputs,
        inputs,
      },
    ];
  });

  const hidesName = (word: SyntaxNode): boolean =>
    descendants(word).some((node) => variableRead(node) !== undefined) && blindSpots.hidesChartInput(word);
  const hiddenNames = new Set(
    calls
      .flatMap(({ objects }) => objects)
      .filter(({ name, field }) => hasToken(name) && field.word && hidesName(field.word)),
  );
  const mentions = mentionsOf(host, variables, calls, heredocs);
  return {
    container,
    manifests,
    calls,
    hiddenNames,
    mentions,
    inputs: [...host.inputs, ...variables.inputs],
    problems,
  };
}
