import { unique } from '../../base/collections.js';
import { ProgramRefusal } from '../../base/errors.js';
import { entriesAt, equal, formatPath, getIn, listAt, startsWith, type Path } from '../../base/json.js';
import type { Problem } from '../../findings/finding.js';
import { differingObjects, type Entry } from '../../flux/entry.js';
import type { HelmRelease } from '../../flux/release.js';
import { secretsCopied, stringsIn, WAYS_OUT, withAltered } from '../../flux/secrets.js';
import { dataOf, type ValuesSource } from '../../flux/values.js';
import type { View } from '../../flux/view.js';
import { describe } from '../../kube/identity.js';
import { Stream } from '../../kube/stream.js';
import { unstableSpecs } from '../../pools/history.js';
import type { Renaming } from '../../rename/renaming.js';
import { shownPath } from '../../secrets/show.js';
import type { Compiled } from './compile.js';

export type Recompile = (sources: readonly ValuesSource[]) => Promise<Compiled>;

export interface Generated {
  release: HelmRelease;
  sources: readonly ValuesSource[];
  view: View;
  renaming: Renaming;
  entry: Entry;
}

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

async function renderingAgain(result: Generated, recompile: Recompile): Promise<Problem[]> {
  const again = (await recompile(result.sources)).outcome.renaming;
  const unstable = again ? unstableSpecs(result.renaming, again) : [];
  if (unstable.length > 0) return unstable;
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
      resource: result.release.resource,
      path: ['spec', 'valuesFrom'],
      says,
      fix,
    });
  }
  return problems;
}

function ownText({ resource, committed }: HelmRelease): string {
  const others = listAt(resource.value, 'spec', 'postRenderers').filter((entry) => entry !== committed);
  return stringsIn([{ ...(resource.value.spec as object), postRenderers: others }]).join('\n');
}

function literalSecrets({ release, sources, view, renaming, entry }: Generated, canRenderAgain: boolean): Problem[] {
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
  return secretsCopied(renaming, entry.copied, ownText(release), secrets);
}

function guessedNewlines({ view, entry }: Generated): Problem[] {
  return entry.copied.flatMap(({ resource, path: guarded }) =>
    view.guessed
      .filter(({ kind, name, path }) => kind === resource.kind && name === resource.name && startsWith(path, guarded))
      .map(({ path }): Problem => ({
        code: 'flux-newline-guess',
        resource,
        path,
        says: `ends in a block, and the guard on ${formatPath(guarded)} has to guess whether the controller drops its newline`,
        fix: "use --chart with a Helm of the controller's minor version, or put a key after the block.",
      })),
  );
}

function substitutions({ release, sources, entry }: Generated): Problem[] {
  const given = [ownText(release), ...sources.flatMap(({ value }) => stringsIn(value))].join('\n');
  const copied = entry.copied
    .flatMap(({ resource, path }) => stringsIn(getIn(resource.value, ...path) ?? null))
    .join('\n');
  const variables = unique(
    [...given.matchAll(/\$\{(\w+)[^}]*\}/g)].filter(([text]) => copied.includes(text.slice(1))).map(([, name]) => name),
  );
  if (variables.length === 0) return [];
  const says = `has values with \${${variables.join('}, ${')}} that reach a guard, which fails if postBuild substitutes them`;
  const fix = 'render with the substituted values and pass --rendered, or write those values out.';
  return [{ code: 'flux-substitution', resource: release.resource, path: ['spec', 'values'], says, fix }];
}

export async function fluxProblems(result: Generated, recompile: Recompile | undefined): Promise<Problem[]> {
  const rerendered = recompile ? await renderingAgain(result, recompile) : [];
  return [
    ...rerendered,
    ...literalSecrets(result, recompile !== undefined),
    ...guessedNewlines(result),
    ...substitutions(result),
  ];
}

export function stalePatches({ release: { resource, committed }, entry }: Generated): Problem[] {
  if (equal(committed, entry.value)) return [];
  const objects = differingObjects(committed, entry.value);
  const says = `has ${committed === undefined ? 'no patches' : 'patches that are out of date'}${objects.length > 0 ? ` for ${objects.join(', ')}` : ''}`;
  return [
    {
      code: 'stale-patches',
      resource,
      path: ['spec', 'postRenderers'],
      says,
      fix: 'run the same command with --write, and commit the result.',
    },
  ];
}
