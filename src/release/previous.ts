import { isTopologyCopy } from '../capi/kinds.js';
import { deletedAt } from '../capi/state.js';
import { isRenamedKind, type Options } from '../config/options.js';
import { entriesAt, setIn, walk, type JsonObject } from '../lib/json.js';
import { isProviderGroup } from '../lib/kube/groups.js';
import { describe } from '../lib/kube/identity.js';
import { ANNOTATION, annotationOf, isHook, isManaged, MANAGED_LABEL, type Resource } from '../lib/kube/resource.js';
import { CARRIED_METADATA } from '../render/carry.js';
import type { ReleaseId } from '../system/helm/records.js';
import type { ReleaseState } from './state.js';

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

export interface CarriedTemplates {
  /** As a manifest would hold them. */
  templates: JsonObject[];
  /** A sentence for each that cannot be emitted again. */
  leftOut: string[];
}

/** The release's own among these live templates. */
export function releaseTemplates(live: readonly Resource[], release: ReleaseId, options: Options): CarriedTemplates {
  const own = live.filter((each) => belongsTo(each, release) && (isRenamedKind(each.kind, options) || isManaged(each)));
  return {
    templates: own.filter((each) => !obstacleOf(each)).map(asManifest),
    leftOut: own.filter(obstacleOf).map((each) => `Leaving out ${describe(each)}: ${obstacleOf(each)}`),
  };
}

/** What `upgrade` adds to a manifest, so that Helm neither deletes an outgoing template nor fails to roll back to it. */
export function templatesToCarry({ release, live }: ReleaseState, options: Options): CarriedTemplates {
  if (!release || !options.keep) return { templates: [], leftOut: [] };
  const ofProviders = live.filter(({ group }) => isProviderGroup(group));
  const { templates, leftOut } = releaseTemplates(ofProviders, release, options);
  const asKept = (template: JsonObject): JsonObject => {
    const managed = setIn(template, ['metadata', 'labels', MANAGED_LABEL], 'true');
    return setIn(managed, ['metadata', 'annotations', ANNOTATION.resourcePolicy], 'keep');
  };
  return { templates: templates.map(asKept), leftOut };
}
