import { stampOf } from '../../naming/digest.js';
import { causeOf } from '../../release/effects/fields.js';
import { isControlPlaneKind } from '../../capi/kinds.js';
import { nameOf, type Finding, type ResourceName } from '../../lib/findings/finding.js';
import type { Pin } from '../../config/pins.js';
import type { Cause } from '../../release/results.js';
import type { Resource } from '../../lib/kube/resource.js';
import { finalNewlinesOf } from '../../naming/newlines.js';
import type { Renaming } from '../../render/renaming.js';
import { indexOf } from '../../lib/kube/lookup.js';
import { liveSpecChanges } from '../../release/effects/live-spec.js';

export interface Adoption extends ResourceName {
  /** `absent`: nothing runs under the chart's own name. `hashed`: its hashed name is in use already. */
  verdict: 'pinned' | 'differs' | 'absent' | 'hashed';
  /** From the live spec to the rendered one. */
  causes: Cause[];
  pin?: Pin;
}

interface Judged {
  adoption: Adoption;
  /** The live template to mark. */
  live?: Resource;
}

/** `renaming` is made with no pins. `inUse` says whether a live pool names a template. */
export function adoptionsOf(
  renaming: Renaming,
  live: readonly Resource[],
  inUse: (template: Resource) => boolean,
): Judged[] {
  const findLive = indexOf(live);
  return renaming.templates.flatMap(
    ({ resource, kind, namespace = '', sourceName, name, spec, digest, managed }): Judged[] => {
      if (!managed) return [];
      const identity = { ...nameOf(resource), name: sourceName, causes: [] };
      const [own, hashed] = [findLive({ kind, namespace, name: sourceName }), findLive({ kind, namespace, name })];
      // A pin would move a pool back from its hashed name, and so roll it.
      if (name === sourceName || (hashed && inUse(hashed))) return [{ adoption: { ...identity, verdict: 'hashed' } }];
      if (!own) return [{ adoption: { ...identity, verdict: 'absent' } }];

      const changes = liveSpecChanges(kind, own.value.spec, spec);
      if (changes.length > 0)
        return [
          {
            adoption: { ...identity, verdict: 'differs', causes: changes.map((change) => causeOf(change)) },
            live: own,
          },
        ];
      // A Job's template takes its final newlines from the script, since run-time values bring their own.
      const newlines = finalNewlinesOf(resource.host ? resource : own);
      const pin = {
        kind,
        namespace,
        name: sourceName,
        digest: stampOf(digest),
        ...(Object.keys(newlines).length > 0 && { newlines }),
      };
      return [{ adoption: { ...identity, verdict: 'pinned', pin }, live: own }];
    },
  );
}

/** Under a Helm that drops that newline, turning the post-renderer on would replace the control plane. */
export function threatensControlPlane({ code, resource }: Finding): boolean {
  return code === 'helm-final-newline' && isControlPlaneKind(resource?.kind ?? '');
}
