import { createHash } from 'node:crypto';
import { UsageError } from '../base/errors.js';
import { getIn, isObject, listAt, setIn, stringAt, type Json, type JsonObject } from '../base/json.js';
import { describe } from '../kube/identity.js';
import type { Resource } from '../kube/resource.js';
import { Stream } from '../kube/stream.js';

/** Opens the first patch of our entry, which is how we know it again. */
export const ENTRY_MARK = '# Written by "talos-hash flux". Do not edit: run it again.';

const STRATEGIES = ['combined', 'separate', 'nohooks'] as const;
export type Strategy = (typeof STRATEGIES)[number];

export interface HelmRelease {
  resource: Resource;
  releaseName: string;
  /** Where the chart's objects go; undefined when the file does not say. */
  targetNamespace: string | undefined;
  strategy: Strategy | undefined;
  /** The `kustomize` settings of the user's post-renderers that run before ours. */
  earlier: JsonObject[];
  /** Our entry, if there is one. */
  committed: Json | undefined;
  /** The file with our entry set. */
  withEntry(entry: JsonObject): string;
}

/** As helm-controller fits a name into Helm's 53 characters. */
function shortened(name: string): string {
  return name.length <= 53
    ? name
    : `${name.slice(0, 40)}-${createHash('sha256').update(name).digest('hex').slice(0, 12)}`;
}

function isOurs(entry: Json): boolean {
  return listAt(entry, 'kustomize', 'patches').some((patch) => stringAt(patch, 'patch')?.startsWith(ENTRY_MARK));
}

function choose(releases: readonly Resource[], wanted: string | undefined, file: string): Resource {
  const matches = releases.filter(({ namespace, name }) => [undefined, name, `${namespace}/${name}`].includes(wanted));
  if (matches[0] && matches.length === 1) return matches[0];
  if (releases.length === 0) throw new UsageError(`${file} holds no HelmRelease`);
  const problem = matches.length === 0 ? `has no HelmRelease "${wanted}"` : 'holds several HelmReleases';
  throw new UsageError(
    `${file} ${problem}; choose with --name NAME or NAMESPACE/NAME among: ${releases.map(describe).join(', ')}`,
  );
}

export function findRelease(stream: Stream, file: string, wanted: string | undefined): HelmRelease {
  const releases = stream
    .mentioning(['HelmRelease'])
    .filter(({ group, kind }) => group === 'helm.toolkit.fluxcd.io' && kind === 'HelmRelease');
  const resource = choose(releases, wanted, file);
  const { value, name, namespace } = resource;
  const fault = (reason: string): UsageError => new UsageError(`${file}: ${describe(resource)} ${reason}`);
  if (name === undefined || !isObject(value.spec)) throw fault('needs a name and a spec');
  if (!Array.isArray(value.spec.postRenderers ?? [])) throw fault('has postRenderers that are not a list');
  const given = value.spec.postRenderStrategy ?? undefined;
  const strategy = STRATEGIES.find((each) => each === given);
  if (given !== strategy) throw fault(`has a postRenderStrategy that is none of ${STRATEGIES.join(', ')}`);

  const entries = listAt(value, 'spec', 'postRenderers');
  if (entries.filter(isOurs).length > 1)
    throw fault('has several entries of ours in postRenderers; delete all but one');
  const index = entries.some(isOurs) ? entries.findIndex(isOurs) : entries.length;
  const target = stringAt(value, 'spec', 'targetNamespace');
  return {
    resource,
    releaseName: shortened(stringAt(value, 'spec', 'releaseName') || (target ? `${target}-${name}` : name)),
    targetNamespace: target || namespace,
    strategy,
    earlier: entries
      .slice(0, index)
      .map((entry) => getIn(entry, 'kustomize'))
      .filter(isObject),
    committed: entries[index],
    withEntry(entry) {
      const updated = setIn(value, ['spec', 'postRenderers'], entries.toSpliced(index, 1, entry));
      const edited = stream.rewrite(new Map([[resource, { value: updated, requote: [] }]]));
      if (edited.misread.length > 0) throw fault('could not be edited safely; write it in plain block style');
      return edited.stream.text;
    },
  };
}
