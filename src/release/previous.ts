import { isRenamedKind, type Options } from '../config/options.js';
import { describe } from '../lib/kube/identity.js';
import type { Say } from '../system/terminal.js';
import { entriesAt, walk, type JsonObject } from '../lib/json.js';
import { isTopologyCopy } from '../capi/kinds.js';
import { deletedAt } from '../capi/state.js';
import type { ReleaseId } from '../system/helm/records.js';
import { ANNOTATION, annotationOf, isHook, isManaged, type Resource } from '../lib/kube/resource.js';
import { CARRIED_METADATA } from '../render/carry.js';

const DROPPED_ANNOTATIONS = ['kubectl.kubernetes.io/last-applied-configuration', ANNOTATION.carried];

/** Helm's annotations outlive the revision that wrote them, and a template that a Job creates never has them. */
function belongsTo(template: Resource, release: ReleaseId): boolean {
  const { value } = template;
  return (
    annotationOf(value, ANNOTATION.releaseName) === release.name &&
    annotationOf(value, ANNOTATION.releaseNamespace) === release.namespace &&
    !isHook(template) &&
    !isTopologyCopy(template)
  );
}

/** Why emitting this template again would do harm. */
export function obstacleOf(template: Resource): string | undefined {
  if (deletedAt(template)) return 'it is being deleted';
  let isRounded = false;
  walk(template.value.spec ?? null, (each) => (isRounded ||= Number.isInteger(each) && !Number.isSafeInteger(each)));
  return isRounded ? 'its spec holds a number too large to copy exactly' : undefined;
}

/** The template as a manifest would hold it. */
function asManifest({ value }: Resource): JsonObject {
  const annotations = entriesAt(value, 'metadata', 'annotations').filter(([key]) => !DROPPED_ANNOTATIONS.includes(key));
  const metadata = entriesAt(value, 'metadata').filter(([key]) => CARRIED_METADATA.includes(key));
  return {
    apiVersion: value.apiVersion ?? null,
    kind: value.kind ?? null,
    metadata: { ...Object.fromEntries(metadata), annotations: Object.fromEntries(annotations) },
    spec: value.spec ?? {},
  };
}

/** The release's own among these live templates, as a manifest would hold them. */
export function manifestsOf(live: readonly Resource[], release: ReleaseId, options: Options, say: Say): JsonObject[] {
  return live
    .filter((each) => belongsTo(each, release) && (isRenamedKind(each.kind, options) || isManaged(each)))
    .flatMap((each) => {
      const obstacle = obstacleOf(each);
      if (obstacle) say(`Leaving out ${describe(each)}: ${obstacle}`);
      return obstacle ? [] : [asManifest(each)];
    });
}
