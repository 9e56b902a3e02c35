import { isTemplateKind } from '../../capi/kinds.js';
import type { Problem } from '../../lib/findings/finding.js';
import { entriesAt, equal, setIn, type JsonObject } from '../../lib/json.js';
import { isClusterApiGroup } from '../../lib/kube/groups.js';
import { indexOf } from '../../lib/kube/lookup.js';
import { ANNOTATION, isHook } from '../../lib/kube/resource.js';
import { Stream } from '../../lib/kube/stream.js';
import type { ReleaseState } from '../../release/state.js';
import { buildRenaming } from '../../render/build.js';
import { withDocuments } from '../../render/carry.js';
import { withheldHooks } from '../../render/checks/helm.js';
import { isCarried } from '../../render/gather.js';
import type { Renaming } from '../../render/renaming.js';
import type { ApplyMethod } from '../../system/helm/apply-method.js';
import type { DryRun } from '../../system/helm/helm-upgrade.js';
import type { Cluster } from '../../system/kubectl/cluster.js';
import { withRemovals } from './left-behind.js';

function withoutFileAnnotation(value: JsonObject): JsonObject {
  const annotations = entriesAt(value, 'metadata', 'annotations').filter(([key]) => key !== ANNOTATION.helm4File);
  return setIn(value, ['metadata', 'annotations'], Object.fromEntries(annotations));
}

/** Tries each changed object, and each new one of Cluster API, on the server. Others may need objects that come first. */
export async function serverRefusals(
  output: string,
  { deployed, release }: Pick<ReleaseState, 'deployed' | 'release'>,
  method: ApplyMethod,
  cluster: Cluster,
): Promise<Problem[]> {
  const findDeployed = indexOf(deployed?.stream.mentioning(['']) ?? []);
  const objects = Stream.of(output, release?.namespace)
    .mentioning([''])
    .filter((resource) => resource.name !== undefined && !isHook(resource) && !isCarried(resource))
    .flatMap((resource) => {
      const earlier = findDeployed(resource);
      const [value, before] = [withoutFileAnnotation(resource.value), earlier && withoutFileAnnotation(earlier.value)];
      if (before ? equal(before, value) : !isClusterApiGroup(resource.group)) return [];
      return [
        { ...resource, value: method.startsWith('server') ? value : (withRemovals(value, before) as JsonObject) },
      ];
    });
  // In a built-in kind, our dry run cannot remove list items as Helm will, and so may be invalid where Helm's is not.
  return (await cluster.tryApply(objects, method))
    .filter(({ object, cause }) => method === 'server' || isClusterApiGroup(object.group) || cause !== 'invalid')
    .map(({ object, cause, reason }) => ({
      code: 'server-refusal',
      resource: object,
      path: [],
      says: `would be refused by the server: ${reason}`,
      fix:
        cause === 'conflict'
          ? 'pass --force-conflicts to take the field back.'
          : isTemplateKind(object.kind) && cause === 'immutable'
            ? `add ${object.kind} to --kinds, so that a changed one gets a new name.`
            : 'mend it in the chart. If this upgrade removes the obstacle first, pass --ignore server-refusal.',
    }));
}

/** Helm 3 applies hooks as the chart wrote them, so one that names a template would be left behind. */
export function hookProblems({ stream, hooks }: DryRun, { options }: Renaming): Problem[] {
  if (hooks === '') return [];
  return withheldHooks(buildRenaming(Stream.of(withDocuments(stream, hooks), options.namespace), options));
}
