// The entry point of this folder, which gives only warnings. It reads each script again, with caches and a step budget
// of its own, so that nothing done here can change a name or refuse a render. So its lists and guesses may change.
import type { SyntaxNode } from 'unbash';
import { unique } from '../../../lib/collections.js';
import { InputError } from '../../../lib/errors.js';
import { budget } from '../../../lib/limits.js';
import { originsIn } from '../../../lib/placeholder.js';
import { hasToken, tokensToPlaceholders } from '../../../lib/tokens.js';
import type { KubectlCall, NamedObject } from '../../../naming/jobs/kubectl.js';
import type { HeredocManifest, Script } from '../../../naming/jobs/script.js';
import { descendants, Shell, variableRead, type ParsedScript } from '../../../naming/jobs/shell.js';
import { alterationsOf } from './alterations.js';
import { HiddenInputs } from './hidden-inputs.js';
import { mentionIn, mentionsOf, type Mention } from './mentions.js';
import { PossibleValues } from './possible-values.js';

const MAX_STEPS = 10_000_000;

export interface ManifestAdvice {
  /** The origins of placeholders that really come from the chart. */
  hiddenInputs: string[];
  /** What may change or extend its text before kubectl reads it. */
  alteredBy: string[];
}

/** What a script does that the hash or the renaming cannot follow. */
export interface Advice {
  manifests: Map<HeredocManifest, ManifestAdvice>;
  /** Objects of kubectl commands whose name comes from the chart in a way that we cannot follow. */
  hiddenNames: Set<NamedObject>;
  mentions: Mention[];
}

function examine({ container, host, syntax, heredocs, manifests, calls }: Script): Advice {
  if (!syntax) return { manifests: new Map(), hiddenNames: new Set(), mentions: calls.map((call) => mentionIn(call)) };
  const reread = (parsed: ParsedScript): Shell => new Shell(parsed, budget(MAX_STEPS, 'too many steps for advice'));
  const variables = new PossibleValues(reread(syntax.own), container.environment, syntax.related.map(reread));
  const inputs = new HiddenInputs(
    variables,
    container.mounted.flatMap(({ file }) => file ?? []),
  );
  const callOf = new Map<SyntaxNode | undefined, KubectlCall>(calls.map((call) => [call.command, call]));

  const examineManifest = ({ heredoc }: HeredocManifest): ManifestAdvice => {
    const next = heredocs[heredocs.indexOf(heredoc) + 1];
    const hidden = heredoc.expanded.filter(({ part, text }) => hasToken(text) && inputs.hidesChartInput(part));
    return {
      hiddenInputs: unique(hidden.flatMap(({ text }) => originsIn(tokensToPlaceholders(text)))),
      alteredBy: alterationsOf(heredoc, next, variables, (node) => callOf.get(node)),
    };
  };
  const hasHiddenName = ({ name, argument: { word } }: NamedObject): boolean =>
    hasToken(name) &&
    word !== undefined &&
    descendants(word).some((node) => variableRead(node) !== undefined) &&
    inputs.hidesChartInput(word);

  return {
    manifests: new Map(manifests.map((manifest) => [manifest, examineManifest(manifest)])),
    hiddenNames: new Set(calls.flatMap(({ objects }) => objects).filter(hasHiddenName)),
    mentions: mentionsOf(host, variables, calls, heredocs),
  };
}

const examined = new WeakMap<Script, Advice | undefined>();

/** Undefined when the script is too long or too deep to examine. That deserves a warning of its own. */
export function adviceOn(script: Script): Advice | undefined {
  if (!examined.has(script)) {
    try {
      examined.set(script, examine(script));
    } catch (error) {
      // A RangeError is a stack that overflowed.
      if (!(error instanceof InputError || error instanceof RangeError)) throw error;
      examined.set(script, undefined);
    }
  }
  return examined.get(script);
}
