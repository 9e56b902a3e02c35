import { entriesAt, walk, type JsonObject } from '../base/json.js';
import { isTopologyCopy } from '../capi/kinds.js';
import { deletedAt } from '../capi/state.js';
import type { ReleaseId } from '../helm/records.js';
import { ANNOTATION, annotationOf, isHook, type Resource } from '../kube/resource.js';
import { CARRIED_METADATA } from '../rename/carry.js';

const DROPPED_ANNOTATIONS = ['kubectl.kubernetes.io/last-applied-configuration', ANNOTATION.carried];

/** Helm's annotations outlive the revision that wrote them, and a template that a Job creates never has them. */
export function belongsTo(template: Resource, release: ReleaseId): boolean {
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
export function asManifest({ value }: Resource): JsonObject {
  const annotations = entriesAt(value, 'metadata', 'annotations').filter(([key]) => !DROPPED_ANNOTATIONS.includes(key));
  const metadata = entriesAt(value, 'metadata').filter(([key]) => CARRIED_METADATA.includes(key));
  return {
    apiVersion: value.apiVersion ?? null,
    kind: value.kind ?? null,
    metadata: { ...Object.fromEntries(metadata), annotations: Object.fromEntries(annotations) },
    spec: value.spec ?? {},
  };
}
