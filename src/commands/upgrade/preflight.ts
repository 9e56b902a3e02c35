import { UsageError } from '../../base/errors.js';
import { entriesAt, equal, setIn, type JsonObject } from '../../base/json.js';
import { isClusterApiGroup, isTemplateKind } from '../../capi/kinds.js';
import { talosctlValidator } from '../check/talosctl.js';
import type { Problem } from '../../findings/finding.js';
import type { ApplyMethod } from '../../helm/apply-method.js';
import { ANNOTATION, isHook } from '../../kube/resource.js';
import { Stream } from '../../kube/stream.js';
import { indexOf } from '../../pools/live.js';
import { withRemovals } from '../../pools/upgrade/arrival.js';
import type { Cluster } from '../../ports/cluster.js';
import type { DryRun } from '../../ports/deployer.js';
import type { Talosctl } from '../../ports/programs.js';
import type { Say } from '../../ports/system.js';
import { buildRenaming } from '../../rename/build.js';
import { withDocuments } from '../../rename/carry.js';
import { withheldHooks } from '../../rename/checks/helm.js';
import { outlookOf } from '../../rename/checks/machine-config.js';
import { isCarried } from '../../rename/gather.js';
import { machinesOf, type Machine } from '../../rename/machines.js';
import type { Renaming } from '../../rename/renaming.js';
import { minorOf } from '../../talos/versions.js';
import { Survey } from './survey.js';

function withoutHelmsNote(value: JsonObject): JsonObject {
  const annotations = entriesAt(value, 'metadata', 'annotations').filter(([key]) => key !== ANNOTATION.helm4File);
  return setIn(value, ['metadata', 'annotations'], Object.fromEntries(annotations));
}

/** Tries each changed object, and each new one of Cluster API, on the server. Others may need objects that come first. */
export async function serverRefusals(
  output: string,
  { deployed, release }: Survey,
  method: ApplyMethod,
  cluster: Cluster,
): Promise<Problem[]> {
  const findDeployed = indexOf(deployed.stream.mentioning(['']));
  const objects = Stream.of(output, release.namespace)
    .mentioning([''])
    .filter((resource) => resource.name !== undefined && !isHook(resource) && !isCarried(resource))
    .flatMap((resource) => {
      const earlier = findDeployed(resource);
      const [value, before] = [withoutHelmsNote(resource.value), earlier && withoutHelmsNote(earlier.value)];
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

/** Asks talosctl about the configs, if one is at hand that knows their version. */
export async function talosctlProblems(renaming: Renaming, talosctl: Talosctl, say: Say): Promise<Problem[]> {
  const version = await talosctl.version().catch((error: unknown) => {
    if (error instanceof UsageError) return undefined;
    throw error;
  });
  const machines = machinesOf(renaming);
  const isKnown = (machine: Machine): boolean =>
    outlookOf(machine, renaming.options).likely.some(({ contract }) => contract <= (minorOf(version ?? '') ?? 0));
  if (machines.length === 0) return [];
  if (version === undefined || !machines.every(isKnown)) {
    say(
      `Checking machine configs by our own rules alone: ${version ? `talosctl ${version} is older than they are` : 'there is no talosctl'}`,
    );
    return [];
  }
  say(`Validating machine configs with talosctl ${version}`);
  const validate = await talosctlValidator({ ...talosctl, version: () => Promise.resolve(version) }, undefined);
  return validate(renaming);
}
