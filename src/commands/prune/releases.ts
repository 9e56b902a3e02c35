import { groupBy, unique } from '../../lib/collections.js';
import type { StoredRelease } from '../../system/helm/records.js';
import { keyInAnyGroup } from '../../lib/kube/identity.js';
import { ANNOTATION, annotationOf, type Resource } from '../../lib/kube/resource.js';
import { Stream } from '../../lib/kube/stream.js';
import type { Reason } from './reason.js';
import { helmReleaseOf, releaseTitle } from '../../release/owner.js';
import { configMapsOf, isWorkload } from '../../release/job-uses.js';
import { familyName } from '../../release/family.js';
import { usesByReference, usesByScript } from '../../release/uses.js';

/** A release, with the templates that it needs. */
interface ReadRelease extends StoredRelease {
  /** Undefined when it is unreadable. */
  needs: Set<Resource> | undefined;
}

/** The templates that a release holds, refers to, or makes in a Job. */
function needsOf({ manifests, namespace }: StoredRelease, templates: readonly Resource[]): Set<Resource> | undefined {
  if (!manifests) return undefined;
  const stream = Stream.of(manifests.join('\n---\n'), namespace);
  const words = [...unique(templates.map(({ kind }) => kind)), 'Job'];
  const found = stream.mentioning(words);
  const readsConfigMaps = found.some((each) => isWorkload(each) && configMapsOf(each).length > 0);
  const objects = (readsConfigMaps ? stream.mentioning([...words, 'ConfigMap']) : found).filter(
    ({ value }) => annotationOf(value, ANNOTATION.carried) !== 'true',
  );
  if (stream.unreadable.length > 0) return undefined;
  const held = new Set(objects.map(keyInAnyGroup));
  return new Set([
    ...templates.filter((template) => held.has(keyInAnyGroup(template))),
    ...usesByReference(templates, objects).keys(),
    ...usesByScript(templates, objects).keys(),
  ]);
}

function unsettledReason(release: ReadRelease): Reason | undefined {
  const title = releaseTitle(release);
  if (!release.needs) return { code: 'release-unreadable', message: `the release ${title} cannot be read` };
  if (release.status === 'deployed') return undefined;
  return { code: 'release-unsettled', message: `the latest revision of the release ${title} is ${release.status}` };
}

/** Why Helm's records keep a template, if they do. */
export function releaseReasons(
  templates: readonly Resource[],
  releases: readonly StoredRelease[],
): (template: Resource) => Reason[] {
  const read = releases.map((release): ReadRelease => ({ ...release, needs: needsOf(release, templates) }));
  const byTitle = groupBy(read, releaseTitle);
  const unsettled = groupBy(read.filter(unsettledReason), ({ namespace }) => namespace);
  const needs = groupBy(
    read.flatMap((release) => [...(release.needs ?? [])].map((template) => ({ template, release }))),
    ({ template }) => template,
  );
  /** With no owner on record, any release of its namespace that may have made it counts. */
  const possibleOwners = (template: Resource): ReadRelease[] =>
    (unsettled.get(template.namespace ?? '') ?? []).filter(
      (release) => !release.needs || release.manifests?.some((text) => text.includes(familyName(template))),
    );

  return (template) => {
    const reasons = (needs.get(template) ?? []).map(({ release }): Reason => ({
      code: 'in-release',
      message: `in the manifest of the release ${releaseTitle(release)}`,
    }));
    const owner = helmReleaseOf(template);
    const owners = owner ? (byTitle.get(releaseTitle(owner)) ?? []) : possibleOwners(template);
    if (owner && owners.length === 0)
      reasons.push({
        code: 'release-unreadable',
        message: `no record of the release ${releaseTitle(owner)} was found`,
      });
    return [...reasons, ...owners.flatMap((release) => unsettledReason(release) ?? [])];
  };
}
