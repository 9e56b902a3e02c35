// A plain `helm upgrade` would move every pool back to the chart's own template names. But before it applies anything,
// Helm refuses an object that is not in the deployed manifest, exists, and belongs to another release. So `upgrade`
// reserves each such name: it keeps a template of that name out of the manifest, with an owner that no release can be.
import { entriesAt, getIn, type JsonObject } from '../lib/json.js';
import { CORE_GROUP } from '../lib/kube/groups.js';
import { indexOf } from '../lib/kube/lookup.js';
import { ANNOTATION, isHook, liveResource, MANAGED_LABEL, type Resource } from '../lib/kube/resource.js';
import { Stream } from '../lib/kube/stream.js';
import { valueAfter, type Renaming } from '../render/renaming.js';
import type { ReleaseId } from '../system/helm/records.js';
import { reservedOwner } from './owner.js';
import { usesByReference } from './uses.js';

/** The labels and annotations of a template whose name is reserved. `keep` lets it outlive its place in the manifest. */
export function reservationFor(release: ReleaseId): { labels: JsonObject; annotations: JsonObject } {
  return {
    labels: { 'app.kubernetes.io/managed-by': 'Helm', [MANAGED_LABEL]: 'true' },
    annotations: {
      [ANNOTATION.releaseName]: reservedOwner(release),
      [ANNOTATION.releaseNamespace]: release.namespace,
      [ANNOTATION.resourcePolicy]: 'keep',
    },
  };
}

/**
 * Each renamed template under the chart's own name, to be created where no earlier template has that name. It has the
 * real spec, since Flux and `--take-ownership` get past its owner and then build machines from it.
 */
export function placeholdersOf(renaming: Renaming, release: ReleaseId): Resource[] {
  const finalNames = indexOf(renaming.templates.map(({ resource, name }) => ({ ...resource, name })));
  const { labels, annotations } = reservationFor(release);
  return renaming.templates
    .filter(({ resource }) => !resource.host && !isHook(resource) && !finalNames(resource))
    .map(({ resource, givenName: name, namespace = release.namespace }) => {
      const value = valueAfter(renaming, resource);
      const stamps = entriesAt(value, 'metadata', 'annotations').filter(([key]) => key.startsWith('talos-hash/'));
      return liveResource({
        apiVersion: value.apiVersion ?? null,
        kind: resource.kind,
        metadata: { name, namespace, labels, annotations: { ...Object.fromEntries(stamps), ...annotations } },
        spec: getIn(value, 'spec') ?? {},
      });
    });
}

/** The manifest without its earlier templates that have one of those names, unless something in it refers to them. */
export function withoutReserved(manifest: string, renaming: Renaming, release: ReleaseId | undefined): string {
  if (!release) return manifest;
  const stream = Stream.of(manifest, release.namespace);
  const objects = stream.mentioning([CORE_GROUP]);
  const reserved = objects.filter(indexOf(placeholdersOf(renaming, release)));
  const uses = usesByReference(reserved, reserved.length > 0 ? objects : []);
  return stream.without(reserved.filter((template) => !uses.has(template))).text;
}
