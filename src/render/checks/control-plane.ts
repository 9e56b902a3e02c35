// Settings with which Sidero's control plane provider never ends a roll. test/controllers/control-plane shows both.
import { CONTROL_PLANE_CONFIG, talosControlPlane } from '../../capi/kinds/talos-control-plane.js';
import { rolloutOf } from '../../capi/rollout.js';
import type { Problem } from '../../lib/findings/finding.js';
import { equal, getIn } from '../../lib/json.js';
import { CONTROL_PLANE_GROUP } from '../../lib/kube/groups.js';
import type { Resource } from '../../lib/kube/resource.js';
import type { Renaming } from '../renaming.js';

/** The provider leaves an empty list out of each machine's TalosConfig, and then finds that the two differ. */
function emptyPatchLists(resource: Resource): Problem[] {
  return ['configPatches', 'strategicPatches']
    .map((key) => [...CONTROL_PLANE_CONFIG, key])
    .filter((path) => equal(getIn(resource.value, ...path), []))
    .map((path) => ({
      code: 'endless-roll',
      resource,
      path,
      says: "has an empty list of patches, so Sidero's provider replaces its machines over and over",
      fix: 'leave the key out when there are no patches.',
    }));
}

/** With no surge the provider must remove a machine first, and it never removes the last one. */
const missingSurge = (resource: Resource): Problem => ({
  code: 'endless-roll',
  resource,
  path: ['spec', 'rolloutStrategy', 'rollingUpdate', 'maxSurge'],
  says: "has one machine and no surge, so Sidero's provider can never replace that machine",
  fix: 'set maxSurge: 1. A percentage counts as 0.',
});

export function endlessRolls({ resources }: Renaming): Problem[] {
  return resources
    .filter(
      ({ kind, value }) => kind === talosControlPlane.kind && value.apiVersion === `${CONTROL_PLANE_GROUP}/v1alpha3`,
    )
    .flatMap((resource) => {
      const [{ replicas = 1, strategy } = {}] = talosControlPlane.read(resource);
      if (strategy?.onDelete) return [];
      const isStuck = replicas === 1 && rolloutOf(strategy, replicas).maxSurge === 0;
      return [...emptyPatchLists(resource), ...(isStuck ? [missingSurge(resource)] : [])];
    });
}
