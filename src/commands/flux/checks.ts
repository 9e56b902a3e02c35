// What can be said of an entry without rendering the chart again.
import { equal, getIn, startsWith, type JsonObject } from '../../lib/json.js';
import { MEBIBYTE } from '../../lib/limits.js';
import type { Problem } from '../../lib/findings/finding.js';
import { differingObjects, type Entry } from '../../gitops/flux/entry.js';
import type { RenderVariant } from '../../gitops/flux/render-variants.js';
import { patchedNamesakes } from '../../gitops/flux/duplicate-objects.js';
import { committedEntry, type HelmRelease } from '../../gitops/flux/release.js';
import { unsubstituted, type ValuesSource } from '../../gitops/flux/values.js';
import { everything, type View } from '../../gitops/flux/view.js';
import { DROPS_FINAL_NEWLINE } from '../../render/helm-versions.js';
import type { Place } from '../../lib/kube/resource.js';
import { Stream } from '../../lib/kube/stream.js';
import { isConfigText } from '../../naming/newlines.js';
import type { Renaming } from '../../render/renaming.js';
import { flowText } from '../../lib/yaml/write.js';
import type { Compiled } from './compile.js';

export type Recompile = (
  sources: readonly ValuesSource[],
  circumstances?: readonly RenderVariant[],
) => Promise<Compiled>;

export interface Generated {
  helmRelease: HelmRelease;
  sources: readonly ValuesSource[];
  view: View;
  renaming: Renaming;
  entry: Entry;
}

const POST_RENDERERS = ['spec', 'postRenderers'];

/** The renaming ends these strings in one newline, however they arrive. */
function getsOneNewline({ resource, path }: Place): boolean {
  return resource.kind === 'TalosConfigPatch' ? path[1] === 'strategicPatches' : isConfigText(resource, path);
}

function guessedNewlines({ view, entry }: Generated): Problem[] {
  return entry.copied.flatMap(({ resource, path: guarded }) =>
    view.guessed
      .filter(({ kind, name, path }) => kind === resource.kind && name === resource.name && startsWith(path, guarded))
      .filter(({ path }) => !getsOneNewline({ resource, path }))
      .map(({ path }): Problem => ({
        code: 'flux-newline-guess',
        resource,
        path,
        says: 'ends in a block whose last newline had to be guessed, and a name depends on it',
        fix: "use --chart with a Helm of the controller's minor version, or put a key after the block.",
      })),
  );
}

function substitutions({ helmRelease, sources, entry }: Generated): Problem[] {
  const guarded = entry.copied.map(({ resource, path }) => getIn(resource.value, ...path) ?? null);
  const variables = unsubstituted(helmRelease, sources, guarded);
  if (variables.length === 0) return [];
  const says = `has values with ${variables.join(', ')} that reach a guard, which fails if postBuild substitutes them`;
  const fix = 'render with the substituted values and pass --rendered, or write those values out.';
  return [{ code: 'flux-substitution', resource: helmRelease.resource, path: ['spec', 'values'], says, fix }];
}

export function entryProblems(generated: Generated): Problem[] {
  const { view, renaming, entry } = generated;
  const patched = [...renaming.changes.keys(), ...entry.copied.map(({ resource }) => resource)];
  return [
    ...patchedNamesakes(everything(Stream.of(view.text, renaming.options.namespace)), patched),
    ...guessedNewlines(generated),
    ...substitutions(generated),
  ];
}

/** etcd's default limit, less room for the status and the server's own metadata. */
const MOST_STORED_BYTES = 1.5 * MEBIBYTE - 32 * 1024;

/** `value` is the HelmRelease as it would be applied. */
export function tooLarge(value: JsonObject, { resource }: HelmRelease): Problem[] {
  // The API server stores JSON, with six bytes for each of these characters.
  const bytes = Buffer.byteLength(flowText(value).replace(/[<>&]/g, '\\u0000'));
  if (bytes <= MOST_STORED_BYTES) return [];
  const says = `takes ${(bytes / MEBIBYTE).toFixed(2)} MiB with its patches, and the API server stores 1.5 MiB, status included`;
  const fix = 'use "talos-hash embed", which needs no patches, or spread the pools over several HelmReleases.';
  return [{ code: 'flux-entry-too-large', resource, path: POST_RENDERERS, says, fix }];
}

export function stalePatches({ helmRelease, entry }: Generated, oldEntry: () => Entry): Problem[] {
  const committed = committedEntry(helmRelease);
  if (equal(committed, entry.value)) return [];
  const place = { resource: helmRelease.resource, path: POST_RENDERERS };
  const fix = 'run the same command with --write, and commit the result.';
  const old = oldEntry().value;
  if (equal(committed, old)) {
    const says = `has patches that are right today, but fail once an upgrade of Flux enters or leaves ${DROPS_FINAL_NEWLINE}`;
    return [{ code: 'flux-old-entry', ...place, says, fix }];
  }
  // An object is up to date if its patches are those of either form.
  const staleInOldForm = new Set(differingObjects(committed, old));
  const objects = differingObjects(committed, entry.value).filter((object) => staleInOldForm.has(object));
  const says = `has ${committed === undefined ? 'no patches' : 'patches that are out of date'}${objects.length > 0 ? ` for ${objects.join(', ')}` : ''}`;
  return [{ code: 'stale-patches', ...place, says, fix }];
}
