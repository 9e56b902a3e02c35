import { markAsOurs } from '../adopt/adopt.js';
import type { ReleaseId } from '../../system/helm/records.js';
import { ANNOTATION, isManaged, type Resource } from '../../lib/kube/resource.js';
import { helmReleaseOf } from '../../release/owner.js';
import { indexOf } from '../../lib/kube/lookup.js';
import { resourcesAfter } from '../../render/renaming.js';
import { markable, markOf, UNGUARDED } from '../../release/marks.js';
import type { Cluster } from '../../system/kubectl/cluster.js';
import type { Prepared } from './prepare.js';
import type { Manifest } from './survey.js';

export function setUnguarded(cluster: Cluster, pools: readonly Resource[], value: 'true' | null): Promise<void> {
  return cluster.patch(pools, { metadata: { annotations: { [UNGUARDED]: value } } }, 'annotating the pools');
}

/** A revision from before `upgrade` has no marks, and the guard would refuse going back to it. */
export function allowReturn({ objects }: Manifest, live: readonly Resource[], cluster: Cluster): Promise<void> {
  const findLive = indexOf(live);
  const unmarked = markable(objects).filter((pool) => markOf(pool) === undefined);
  return setUnguarded(
    cluster,
    unmarked.flatMap((pool) => findLive(pool) ?? []),
    'true',
  );
}

/** Helm marks the adopted templates that it owns. These are the others: a Job made them, or did until now. */
export async function claimKept({ kept, render }: Prepared, release: ReleaseId, cluster: Cluster): Promise<void> {
  const findRendered = indexOf(render.renaming ? resourcesAfter(render.renaming) : []);
  const unowned = kept.map(({ live }) => live).filter((template) => !helmReleaseOf(template));
  const isJobs = (template: Resource): boolean => findRendered(template)?.host !== undefined;
  await markAsOurs(
    cluster,
    unowned.filter((template) => isJobs(template) && !isManaged(template)),
    false,
  );
  const metadata = {
    labels: { 'app.kubernetes.io/managed-by': 'Helm' },
    annotations: { [ANNOTATION.releaseName]: release.name, [ANNOTATION.releaseNamespace]: release.namespace },
  };
  await cluster.patch(
    unowned.filter((template) => !isJobs(template)),
    { metadata },
    'handing the live templates to Helm',
  );
}
