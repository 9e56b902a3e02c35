// Guards copy specs into Git, so nothing secret may be in what they copy.
import { ProgramRefusal } from '../../lib/errors.js';
import { entriesAt, equal, formatPath, getIn, stringsIn, type Path } from '../../lib/json.js';
import type { Problem } from '../../lib/findings/finding.js';
import { copiedSecretProblems, SECRET_FIX, withAltered } from '../../gitops/flux/secrets.js';
import { dataOf, userWrittenText, type ValuesSource } from '../../gitops/flux/values.js';
import { describe } from '../../lib/kube/identity.js';
import { Stream } from '../../lib/kube/stream.js';
import { shownPath } from '../../lib/secrets/show.js';
import { quoted } from '../../lib/yaml/write.js';
import type { GeneratedEntry, Recompile } from './checks.js';

/** Whether the entry depends on a Secret. `untested` is a key for which Helm refuses any other value. */
type Dependence = 'none' | 'depends' | { untested: Path };

/** Alters a Secret's values and renders again. Where the chart refuses that, it alters one key at a time. */
async function dependenceOn(
  source: ValuesSource,
  path: Path,
  generated: GeneratedEntry,
  recompile: Recompile,
): Promise<Dependence> {
  try {
    const { entry } = await recompile(
      generated.sources.map((each) => (each === source ? withAltered(source, path) : each)),
    );
    return equal(entry?.value, generated.entry.value) ? 'none' : 'depends';
  } catch (error) {
    if (!(error instanceof ProgramRefusal)) throw error;
    const keys = entriesAt(source.value, ...path).map(([key]) => key);
    let found: Dependence = keys.length === 0 ? { untested: path } : 'none';
    for (const key of keys) {
      const inner = await dependenceOn(source, [...path, key], generated, recompile);
      if (inner === 'depends') return inner;
      if (found === 'none') found = inner;
    }
    return found;
  }
}

export async function dependenceOnSecrets(generated: GeneratedEntry, recompile: Recompile): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const source of generated.sources.filter(({ isSecret }) => isSecret)) {
    const dependence = await dependenceOn(source, [], generated, recompile);
    if (dependence === 'none') continue;
    const says =
      dependence === 'depends'
        ? `would get patches that depend on ${source.label}, and guards copy specs into Git`
        : `may get patches that depend on ${source.label}: that could not be tested, since Helm fails with another value${dependence.untested.length > 0 ? ` for ${formatPath(shownPath(dependence.untested))}` : ''}`;
    const fix = `move the values that are no secret to a ConfigMap. For a secret, ${SECRET_FIX}`;
    problems.push({
      code: 'secret-in-patch',
      resource: generated.helmRelease.resource,
      path: ['spec', 'valuesFrom'],
      says,
      fix,
    });
  }
  return problems;
}

/** Searches what the guards copy for the values of Secrets, and for anything else that is not known to be plain. */
export function literalSecrets(
  { helmRelease, sources, input, renaming, entry }: GeneratedEntry,
  canRenderAgain: boolean,
  isOnlyChecking: boolean,
): Problem[] {
  // A short value may match by chance. If we can render again, `dependenceOnSecrets` decides about those.
  const supplied = sources
    .filter(({ isSecret }) => isSecret)
    .flatMap(({ label, value }) => stringsIn(value).map((text) => ({ label, text })));
  const rendered = Stream.of(input.text)
    .mentioning(['Secret'])
    .filter(({ kind }) => kind === 'Secret')
    .flatMap((secret) => [...dataOf(secret).values()].map((text) => ({ label: describe(secret), text })));
  const isLong = ({ text }: { text: string }): boolean => text.length >= 16;
  const secrets = [...supplied.filter((secret) => !canRenderAgain || isLong(secret)), ...rendered.filter(isLong)];
  const committed = stringsIn(getIn(helmRelease.resource.value, 'spec', 'postRenderers') ?? null).join('\n');
  const spellings = (line: string): string[] => [line, quoted(line).slice(1, -1).replaceAll('$', '\\u0024')];
  // `--check` writes nothing, and fails by itself if the entry is not the committed one.
  const isInEntry = (text: string): boolean =>
    isOnlyChecking || text.split('\n').every((line) => spellings(line).some((each) => committed.includes(each)));
  return copiedSecretProblems(renaming, entry.copied, { written: userWrittenText(helmRelease), isInEntry }, secrets);
}
