import { CORE_GROUP } from '../lib/kube/groups.js';
import { labelOf, type Resource } from '../lib/kube/resource.js';
import { Stream } from '../lib/kube/stream.js';
import { releasesIn, type ReleaseId } from '../system/helm/records.js';
import { releaseTitle } from './owner.js';

export interface DeployedRelease extends ReleaseId {
  /** The Cluster API objects of its deployed revision. */
  objects: Resource[];
  /** Helm is at work on a later revision, so the cluster may rightly differ. */
  isChanging: boolean;
}

/** Those of the `wanted` releases whose deployed revision is among Helm's records and can be read. */
export function deployedReleases(records: readonly Resource[], wanted: readonly ReleaseId[]): DeployedRelease[] {
  const titles = new Set(wanted.map(releaseTitle));
  const names = new Set(wanted.map(({ name }) => name));
  const withStatus = (pattern: RegExp): Resource[] =>
    records.filter(
      (record) => names.has(labelOf(record, 'name') ?? '') && pattern.test(labelOf(record, 'status') ?? ''),
    );
  const changing = new Set(releasesIn(withStatus(/^pending-/)).map(releaseTitle));
  return releasesIn(withStatus(/^deployed$/)).flatMap(({ name, namespace, manifests }) => {
    const title = releaseTitle({ name, namespace });
    if (!manifests || !titles.has(title)) return [];
    const objects = Stream.of(manifests[0] ?? '', namespace).mentioning([CORE_GROUP]);
    return [{ name, namespace, objects, isChanging: changing.has(title) }];
  });
}
