import { causeOf } from './fields.js';
import { isControlPlaneKind } from '../capi/kinds.js';
import { keyInAnyGroup } from '../kube/identity.js';
import { nameOf, type Finding, type ResourceName } from '../findings/finding.js';
import { isObject, listAt, type JsonObject } from '../base/json.js';
import type { Pin } from '../options/pins.js';
import type { Cause } from '../rename/results.js';
import type { Resource } from '../kube/resource.js';
import { finalNewlinesOf } from '../naming/newlines.js';
import type { Renaming } from '../rename/renaming.js';
import { splicesFor } from '../yaml/rewrite.js';
import { applySplices, shifted } from '../yaml/splice.js';
import { readDocuments } from '../yaml/values.js';
import { blockLines } from '../yaml/write.js';
import { indexOf, liveSpecChanges, withoutDefaults } from './live.js';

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

      const changes = liveSpecChanges(kind, withoutDefaults(kind, own.value.spec ?? null, spec), spec);
      if (changes.length > 0)
        return [
          {
            adoption: { ...identity, verdict: 'differs', causes: changes.map((change) => causeOf(change)) },
            live: own,
          },
        ];
      // A Job's script stays as it is, and a run-time value may bring newlines of its own.
      const newlines = finalNewlinesOf(resource.host ? resource : own);
      const pin = {
        kind,
        namespace,
        name: sourceName,
        digest: `v1:${digest}`,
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

/** The config file with these pins in place of any earlier ones for the same templates. Comments stay. */
export function withPins(config: string, pins: readonly Pin[]): string {
  const [placed] = readDocuments(config);
  const options = placed && isObject(placed.document.value) ? placed.document.value : {};
  const merged = new Map(
    [...listAt(options, 'pins'), ...(pins as unknown as JsonObject[])].map((pin) => [
      keyInAnyGroup(pin as unknown as Pin),
      pin,
    ]),
  );
  const wanted = { ...options, pins: [...merged.values()] };
  if (!placed) {
    const eol = config.includes('\r\n') ? '\r\n' : '\n';
    return config + (/[^\n\uFEFF]$/.test(config) ? eol : '') + blockLines(wanted).join(eol) + eol;
  }
  const splices = splicesFor(placed.document, wanted);
  return applySplices(
    config,
    splices.map((splice) => shifted(splice, placed.start)),
  );
}
