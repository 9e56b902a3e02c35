import { isCluster, isClusterClass } from '../../capi/kinds.js';
import { UsageError } from '../../lib/errors.js';
import type { ResourceName } from '../../lib/findings/finding.js';
import { equal, getIn, setIn, type JsonObject } from '../../lib/json.js';
import { CORE_GROUP, isClusterApiGroup } from '../../lib/kube/groups.js';
import { keyInAnyGroup, type Identity } from '../../lib/kube/identity.js';
import { indexOf } from '../../lib/kube/lookup.js';
import type { Resource } from '../../lib/kube/resource.js';
import { Stream } from '../../lib/kube/stream.js';
import { didYouMean } from '../../lib/text.js';
import { losesMachines } from '../../release/fail-on.js';
import { canaryHolding, HELD_FOR } from '../../release/held.js';
import { UPGRADE_MARK } from '../../release/marks.js';
import type { PoolDiff } from '../../release/results.js';
import { templateDocument, withDocuments } from '../../render/carry.js';
import { isCarried } from '../../render/gather.js';

// A canary takes two revisions. In the first, the other pools stay as they were deployed. Nothing is paused, so a run
// that dies in between leaves every pool alive, on a config that works.

/** The object that holds a pool; a topology has several. */
export function objectOf({ kind, namespace, name }: ResourceName): Omit<Identity, 'group'> {
  return { kind, namespace: namespace ?? undefined, name: name?.split('/')[0] };
}

/** Cluster API rolls the pools of a topology through objects of its own, which are not in the release. */
export function isInTopology({ kind }: ResourceName): boolean {
  return isCluster({ kind }) || isClusterClass({ kind });
}

/** The canary of this upgrade, and the pools that have to wait for it. */
export interface Canary {
  pool: PoolDiff;
  /** Its name, with its namespace if another pool has that name too. */
  label: string;
  held: PoolDiff[];
  /** An earlier run has applied the first stage, so only the waiting is left. */
  isApplied: boolean;
}

interface CanaryInputs {
  plan: readonly PoolDiff[];
  /** The Cluster API objects of the deployed revision, and of the next. */
  deployed: readonly Resource[];
  rendered: readonly Resource[];
  /** Those of the revisions that have failed since, and may have moved the canary already. */
  failed: readonly Resource[];
}

type Named = Pick<ResourceName, 'namespace' | 'name'>;

const fullName = ({ namespace, name }: Named): string => `${namespace}/${name}`;

export const isCalled = (pool: Named, word: string | undefined): boolean =>
  word === pool.name || word === fullName(pool);

export const hasMoved = ({ causes, renames }: PoolDiff): boolean => causes.length + renames.length > 0;

/** Undefined when no pool would have to wait. A canary that an earlier run left unfinished need not be named again. */
export function findCanary(
  given: string | undefined,
  { plan, deployed, rendered, failed }: CanaryInputs,
): Canary | undefined {
  const name = given ?? unfinishedCanary([...failed, ...deployed]);
  const staying = plan.filter(({ status }) => status !== 'removed');
  const [pool, rival] = staying.filter((each) => isCalled(each, name));
  if (pool && rival && pool.namespace !== rival.namespace)
    throw new UsageError(`more than one pool is called ${name}; pass --canary ${fullName(pool)} or ${fullName(rival)}`);
  if (!pool && given === undefined) return undefined;
  if (!pool) {
    const hint = didYouMean(
      given ?? '',
      staying.flatMap((each) => each.name ?? []),
    );
    throw new UsageError(`--canary names no rendered pool "${given}"${hint && `; ${hint.trim()}`}`);
  }

  const [before, after] = [indexOf(deployed), indexOf(rendered)];
  const isEdited = (each: PoolDiff): boolean =>
    !equal(before(objectOf(each))?.value.spec, after(objectOf(each))?.value.spec);
  // A roll that is under way already cannot be held.
  const held = plan.filter((each) => each !== pool && losesMachines(each) && (isEdited(each) || hasMoved(each)));
  if (held.length === 0) return undefined;
  const isResumed = isCalled(pool, unfinishedCanary(deployed));
  const getsMachines =
    pool.effects.includes('replace') || pool.effects.includes('add') || (failed.length > 0 && isEdited(pool));
  if (isInTopology(pool))
    throw new UsageError(`${pool.name} rolls with the rest of its topology, so it cannot be a canary`);
  const isEmpty = (getIn(after(objectOf(pool))?.value, 'spec', 'replicas') ?? pool.machines) === 0;
  if (isEmpty || (!getsMachines && !isResumed))
    throw new UsageError(`this upgrade gives the canary ${pool.name} no new machine, so it would prove nothing`);
  const isUnique = !staying.some((each) => each !== pool && each.name === pool.name);
  return { pool, label: isUnique ? `${pool.name}` : fullName(pool), held, isApplied: isResumed && !isEdited(pool) };
}

/** The pools that a first stage with this plan would cost machines all the same, such as one that a Job applies. */
export function poolsNotHeld(plan: readonly PoolDiff[], { pool: canary }: Canary): PoolDiff[] {
  const shrinks = ({ effects }: PoolDiff): boolean => effects.includes('scale-down') || effects.includes('remove');
  return plan.filter(
    (pool) => keyInAnyGroup(pool) !== keyInAnyGroup(canary) && losesMachines(pool) && (hasMoved(pool) || shrinks(pool)),
  );
}

/** The canary of a deployed revision that is such a first stage. */
export function unfinishedCanary(manifest: readonly Resource[]): string | undefined {
  return manifest.map(canaryHolding).find(Boolean);
}

/** The upgrade's manifest with the `held` pools as they were, and with every removal of a Cluster API object put off. */
export function canaryManifest(
  output: Stream,
  deployed: readonly Resource[],
  { label, held }: Canary,
  mark: string,
): string {
  const rendered = output.mentioning([CORE_GROUP]);
  const [findRendered, heldKeys] = [indexOf(rendered), new Set(held.map(objectOf).map(keyInAnyGroup))];
  const isHeld = (resource: Resource): boolean => heldKeys.has(keyInAnyGroup(resource));
  const annotate = (value: JsonObject, key: string, text: string): JsonObject =>
    setIn(value, ['metadata', 'annotations', key], text);
  const staying = deployed
    .filter((each) => isClusterApiGroup(each.group) && !isCarried(each) && (isHeld(each) || !findRendered(each)))
    .map((each) => (isHeld(each) ? annotate(annotate(each.value, HELD_FOR, label), UPGRADE_MARK, mark) : each.value));
  return withDocuments(output.without(rendered.filter(isHeld)).text, staying.map(templateDocument).join(''));
}
