// Guards copy specs into Git, so nothing secret may be in what they copy.
import { ProgramRefusal } from '../../lib/errors.js';
import { entriesAt, equal, formatPath, stringsIn, type Path } from '../../lib/json.js';
import type { Problem } from '../../lib/findings/finding.js';
import { secretsCopied, WAYS_OUT, withAltered } from '../../gitops/flux/secrets.js';
import { dataOf, ownText, type ValuesSource } from '../../gitops/flux/values.js';
import { describe } from '../../lib/kube/identity.js';
import { Stream } from '../../lib/kube/stream.js';
import { shownPath } from '../../lib/secrets/show.js';
import type { Generated, Recompile } from './checks.js';

type Dependence = 'none' | 'depends' | { untested: Path };

/** Alters a Secret's values and renders again. Where the chart refuses that, it alters one key at a time. */
async function dependenceOn(
  source: ValuesSource,
  path: Path,
  result: Generated,
  recompile: Recompile,
): Promise<Dependence> {
  try {
    const { entry } = await recompile(
      result.sources.map((each) => (each === source ? withAltered(source, path) : each)),
    );
    return equal(entry?.value, result.entry.value) ? 'none' : 'depends';
  } catch (error) {
    if (!(error instanceof ProgramRefusal)) throw error;
    const keys = entriesAt(source.value, ...path).map(([key]) => key);
    let found: Dependence = keys.length === 0 ? { untested: path } : 'none';
    for (const key of keys) {
      const inner = await dependenceOn(source, [...path, key], result, recompile);
      if (inner === 'depends') return inner;
      if (found === 'none') found = inner;
    }
    return found;
  }
}

export async function dependenceOnSecrets(result: Generated, recompile: Recompile): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const source of result.sources.filter(({ isSecret }) => isSecret)) {
    const dependence = await dependenceOn(source, [], result, recompile);
    if (dependence === 'none') continue;
    const says =
      dependence === 'depends'
        ? `would get patches that depend on ${source.label}, and guards copy specs into Git`
        : `may get patches that depend on ${source.label}: that could not be tested, since Helm fails with another value${dependence.untested.length > 0 ? ` for ${formatPath(shownPath(dependence.untested))}` : ''}`;
    const fix = `move the values that are no secret to a ConfigMap. For a secret, ${WAYS_OUT}`;
    problems.push({
      code: 'secret-in-patch',
      resource: result.helmRelease.resource,
      path: ['spec', 'valuesFrom'],
      says,
      fix,
    });
  }
  return problems;
}

export function literalSecrets(
  { helmRelease, sources, view, renaming, entry }: Generated,
  canRenderAgain: boolean,
): Problem[] {
  // With a chart at hand, rendering again tells a value that is used from one that merely looks the same.
  const supplied = sources
    .filter(({ isSecret }) => isSecret)
    .flatMap(({ label, value }) => stringsIn(value).map((text) => ({ label, text })));
  const rendered = Stream.of(view.text)
    .mentioning(['Secret'])
    .filter(({ kind }) => kind === 'Secret')
    .flatMap((secret) => [...dataOf(secret).values()].map((text) => ({ label: describe(secret), text })));
  const isLong = ({ text }: { text: string }): boolean => text.length >= 16;
  const secrets = [...supplied.filter((secret) => !canRenderAgain || isLong(secret)), ...rendered.filter(isLong)];
  return secretsCopied(renaming, entry.copied, ownText(helmRelease), secrets);
}
