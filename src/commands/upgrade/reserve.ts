// Writes the reservations that release/reserved.ts describes, and keeps `helm rollback` working beside them.

import { CORE_GROUP } from '../../lib/kube/groups.js';
import { indexOf } from '../../lib/kube/lookup.js';
import { ANNOTATION, annotationOf, type Resource } from '../../lib/kube/resource.js';
import { Stream } from '../../lib/kube/stream.js';
import { isOwnedBy, isReserved } from '../../release/owner.js';
import { readRevisions } from '../../release/read-state.js';
import { placeholdersOf, reservationFor } from '../../release/reserved.js';
import { usesByReference } from '../../release/uses.js';
import { templateDocument } from '../../render/carry.js';
import { ALL_RECORDS, recordWithRollbackHooks } from '../../system/helm/records.js';
import { ClusterError, failedAs, type Cluster } from '../../system/kubectl/cluster.js';
import { readState } from './planner.js';
import type { Upgrade } from './request.js';
import type { Planned } from './states.js';

const placeholdersIn = ({ plan: { renaming } }: Planned, { release }: Upgrade): Resource[] =>
  renaming ? placeholdersOf(renaming, release) : [];

const reservedIn = (live: readonly Resource[], { release }: Upgrade): Resource[] =>
  live.filter((each) => isReserved(each) && isOwnedBy(each, release));

/** Machines were built from a template that is still named, so no other spec may take its place. */
function unused(templates: readonly Resource[], live: readonly Resource[]): Resource[] {
  const uses = usesByReference(templates, templates.length > 0 ? live : []);
  return templates.filter((template) => !uses.has(template));
}

async function create(cluster: Cluster, placeholders: readonly Resource[]): Promise<void> {
  if (placeholders.length === 0) return;
  const list = { apiVersion: 'v1', kind: 'List', items: placeholders.map(({ value }) => value) };
  await cluster.create(list, "reserving the chart's own template names").catch((error: unknown) => {
    // Whatever has the name by now reserves it just as well.
    if (!failedAs('conflict', error)) throw error;
  });
}

/**
 * Client-side Helm cannot roll back onto an object that exists outside the latest manifest, and a placeholder may have
 * another spec than the revision had. So each revision that holds a reserved name gets a hook that removes that
 * template first, and the rollback creates it anew. Helm writes the deployed revision's record back as it has read it,
 * so this has to come before Helm starts.
 */
export async function addRollbackHooks(planned: Planned, upgrade: Upgrade): Promise<void> {
  const { cluster, say } = upgrade.system;
  const { live, revisions } = planned.release;
  const findReserved = indexOf(reservedIn(live, upgrade));
  const toReserve = placeholdersIn(planned, upgrade).filter((each) => !findReserved(each));
  if (toReserve.length === 0 || revisions.length === 0) return;
  for (const revision of await readRevisions(cluster, upgrade.release, [upgrade.store], ALL_RECORDS)) {
    const held = Stream.of(revision.manifest, revision.namespace).mentioning([CORE_GROUP]).filter(indexOf(toReserve));
    const record = recordWithRollbackHooks(revision, held, templateDocument);
    if (!record) continue;
    await cluster.replace(record).catch((error: unknown) => {
      // The record may be too large for its hooks, which must not keep the release from ever shrinking.
      if (!failedAs('refused', error)) throw error;
      say(`The record of revision ${revision.number} cannot be updated, so a rollback to it may need a second try`);
    });
  }
}

/** A dry run cannot hand a reserved template back to the release, so Helm is not asked about it. */
export function forDryRun(manifest: string, live: readonly Resource[], upgrade: Upgrade): string {
  const stream = Stream.of(manifest, upgrade.release.namespace);
  return stream.without(stream.mentioning([CORE_GROUP]).filter(indexOf(reservedIn(live, upgrade)))).text;
}

/**
 * Reserves the names that `manifest` leaves, and frees those that it takes up again. It comes before `apply`, so that
 * the release is protected from the moment that Helm records the revision, however this run ends.
 */
export async function withNamesReserved(
  planned: Planned,
  manifest: string,
  upgrade: Upgrade,
  apply: () => Promise<void>,
): Promise<void> {
  const { release, system } = upgrade;
  const { cluster } = system;
  const { live } = planned.release;
  const findLive = indexOf(live);
  const findApplied = indexOf(Stream.of(manifest, release.namespace).mentioning([CORE_GROUP]));

  const needed = reservedIn(live, upgrade).filter(findApplied);
  const spare = unused(needed, live);
  await cluster.removeAll(spare, 'freeing the reserved template names');
  await cluster.patch(
    needed.filter((each) => !spare.includes(each)),
    { metadata: { annotations: { [ANNOTATION.releaseName]: release.name } } },
    'handing the reserved templates back to Helm',
  );

  const wanted = placeholdersIn(planned, upgrade).filter((each) => !findApplied(each));
  const outgoing = wanted.flatMap((each) => findLive(each) ?? []);
  await cluster.patch(
    outgoing.filter((each) => isOwnedBy(each, release) && !isReserved(each)),
    { metadata: reservationFor(release) },
    "reserving the chart's own template names",
  );

  const missing = unused(
    wanted.filter((each) => !findLive(each)),
    live,
  );
  const tryToCreate = (): Promise<boolean> =>
    create(cluster, missing).then(
      () => true,
      (error: unknown) => (error instanceof ClusterError ? false : Promise.reject(error as Error)),
    );
  // Helm may have to create their namespace first. `renewPlaceholders` reports a failure that lasts.
  const isDone = await tryToCreate();
  await apply().finally(() => isDone || tryToCreate());
}

/** Once a run has gone well, gives each placeholder today's spec, and deletes those whose template has left the chart. */
export async function renewPlaceholders(planned: Planned, upgrade: Upgrade): Promise<void> {
  const wanted = placeholdersIn(planned, upgrade);
  const findWanted = indexOf(wanted);
  const digestOf = (template?: Resource): string | undefined =>
    template && annotationOf(template.value, ANNOTATION.digest);
  const isCurrent = (template: Resource): boolean =>
    findWanted(template) !== undefined && digestOf(findWanted(template)) === digestOf(template);
  const before = reservedIn(planned.release.live, upgrade);
  if (before.length === wanted.length && before.every(isCurrent)) return;

  const { cluster } = upgrade.system;
  const { live } = await readState(upgrade);
  const stale = unused(
    reservedIn(live, upgrade).filter((each) => !isCurrent(each)),
    live,
  );
  await cluster.removeAll(stale, 'deleting the outdated placeholders');
  const findLive = indexOf(live.filter((each) => !stale.includes(each)));
  await create(
    cluster,
    unused(
      wanted.filter((each) => !findLive(each)),
      live,
    ),
  );
}
