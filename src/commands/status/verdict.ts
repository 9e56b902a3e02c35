import { unique } from '../../lib/collections.js';
import { stringAt } from '../../lib/json.js';
import { conditionIs, conditionOf, countAt, createdAt, deletedAt } from '../../capi/state.js';
import type { ReleaseId } from '../../system/helm/records.js';
import { keyInAnyGroup } from '../../lib/kube/identity.js';
import type { Resource } from '../../lib/kube/resource.js';
import { isCluster } from '../../capi/clusters.js';
import type { DeployedRelease } from '../../release/deployed.js';
import { helmReleaseOf, releaseTitle } from '../../release/owner.js';
import { compareWithDigest, type DigestMatch } from '../../release/drift.js';
import { canaryHolding } from '../../release/held.js';
import { JobUses } from '../../release/job-uses.js';
import type { Pool, TemplateUse } from '../../capi/pool.js';
import { poolReader } from '../../capi/read.js';
import { Ownership } from '../../capi/ownership.js';
import { censusOf, isUpdating, total, type Census, type Machines } from '../../capi/census.js';
import { jobState, type JobState } from './job-state.js';
import { lastProgress, stallOf, type Stall, type StallEvidence } from './stall.js';

export const VERDICTS = ['current', 'rolling', 'blocked', 'stalled', 'drifted'] as const;
export type Verdict = (typeof VERDICTS)[number];

/** One look at the cluster. */
export interface Snapshot {
  /** Pools, MachineSets, Machines and Clusters. */
  objects: readonly Resource[];
  templates: readonly Resource[];
  /** Jobs and ConfigMaps, as far as they were needed and could be listed. */
  scripts: readonly Resource[];
  /** Why they could not all be listed. */
  scriptsError?: string;
  /** The pools' Helm releases, as far as they could be read. */
  releases?: readonly DeployedRelease[];
  now: number;
}

export interface TemplateStatus {
  role: string;
  kind: string;
  name: string;
  state: DigestMatch | 'missing';
  /** For a missing one: the newest Job that names it. */
  job: JobState | null;
  /** The template that the pool's deployed Helm release names in its place, if that is another. */
  deployedName?: string;
}

export interface PoolStatus {
  kind: string;
  namespace: string;
  name: string;
  verdict: Verdict;
  /** Why it is not expected to roll by itself. */
  held: 'deleting' | 'paused' | 'on-delete' | null;
  /** The canary that an unfinished upgrade makes it wait for. */
  heldFor?: string;
  needsAttention: boolean;
  /** Waiting may still change its verdict. */
  inProgress: boolean;
  templates: TemplateStatus[];
  machines: Machines;
  /** Null once every machine is new and available. */
  lastProgress: string | null;
  scalingUp: string | null;
  stall: Stall | null;
  details: string[];
}

/** What report/ writes a pool's `details` from, beside the status itself. */
export interface Diagnosis {
  isDone: boolean;
  isStale: boolean;
  idleSeconds: number;
  stall: StallEvidence | undefined;
  release: ReleaseId | undefined;
  /** Templates that an outgoing MachineSet names, and that are gone. */
  lostByOldSets: { set: string; kind: string; name: string }[];
  scriptsError: string | undefined;
}

export interface DiagnosedPool {
  status: Omit<PoolStatus, 'details'>;
  diagnosis: Diagnosis;
}

const ROLES: Record<string, string> = { configRef: 'bootstrap', infrastructureRef: 'infrastructure' };

/** A single Machine has used up what it names. */
const templatesOf = ({ type, uses }: Pool): TemplateUse[] =>
  type === 'machine' ? [] : [...uses].sort((left, right) => left.role.localeCompare(right.role));

/** A topology's pools are the objects that Cluster API makes for it. */
const mayBePool = (resource: Resource): boolean => !isCluster(resource);

/** Every template that a pool or a MachineSet names. */
export function templatesWanted(objects: readonly Resource[]): TemplateUse[] {
  return objects
    .filter((object) => mayBePool(object) && object.kind !== 'Machine')
    .flatMap(poolReader([]))
    .flatMap(templatesOf);
}

function heldBy({ resource, pause, onDelete }: Pool, hasOld: boolean): PoolStatus['held'] {
  if (deletedAt(resource)) return 'deleting';
  // The condition is how a paused Cluster shows on its pools, where the Cluster itself could not be listed.
  if (pause || conditionIs(resource, 'Paused')) return 'paused';
  return onDelete && hasOld ? 'on-delete' : null;
}

function scalingUpOf({ pool, newSet }: Census): string | null {
  const messages = [pool.resource, newSet].map((each) => stringAt(conditionOf(each, 'ScalingUp'), 'message') ?? '');
  const message = messages.find((each) => each.includes('blocked')) ?? messages.find(Boolean);
  return message?.replace(/\s*\n\s*/g, ' ') ?? null;
}

function lostByOldSets({ pool, oldSets }: Census): Diagnosis['lostByOldSets'] {
  const isOwn = ({ kind, name }: TemplateUse): boolean =>
    pool.uses.some((use) => use.kind === kind && use.name === name);
  return oldSets
    .filter(({ resource }) => countAt(resource, 'status', 'replicas') > 0)
    .flatMap((set) =>
      set.uses.filter((use) => !use.template && !isOwn(use)).map(({ kind, name }) => ({ set: set.name, kind, name })),
    );
}

/** Gives each live pool as its Helm release has it, unless Helm is at work on that release. */
function deployedPools(releases: readonly DeployedRelease[]): (pool: Pool) => Pool | undefined {
  const read = poolReader([]);
  const keyWithin = (release: ReleaseId, pool: Pool): string => `${releaseTitle(release)} ${keyInAnyGroup(pool)}`;
  const pools = new Map(
    releases
      .filter(({ isChanging }) => !isChanging)
      .flatMap((release) => release.objects.flatMap(read).map((pool) => [keyWithin(release, pool), pool] as const)),
  );
  return (pool) => {
    const release = helmReleaseOf(pool.resource);
    return release && pools.get(keyWithin(release, pool));
  };
}

export function diagnosePools(snapshot: Snapshot, stalledAfterSeconds: number): DiagnosedPool[] {
  const { objects, scripts, scriptsError, releases = [], now } = snapshot;
  const [members, read] = [new Ownership(objects), poolReader([...objects, ...snapshot.templates])];
  const pools = objects.filter((object) => mayBePool(object) && !members.isOwned(object)).flatMap(read);
  const jobs = new JobUses(scripts, unique(pools.flatMap(templatesOf).map(({ kind }) => kind)));
  const asDeployed = deployedPools(releases);

  const judgeTemplate = (pool: Pool, { role, kind, name, template }: TemplateUse): TemplateStatus => {
    const id = { kind, namespace: pool.namespace, name };
    const [job] = template ? [] : jobs.making(id).sort((left, right) => createdAt(right) - createdAt(left));
    const deployedName = asDeployed(pool)?.uses.find((use) => use.role === role)?.name ?? name;
    return {
      role: ROLES[role] ?? role,
      kind,
      name,
      state: template ? compareWithDigest(template, jobs.creating(id).length > 0) : 'missing',
      job: job ? jobState(job) : null,
      ...(deployedName !== name && { deployedName }),
    };
  };

  const mayAppear = ({ job }: TemplateStatus): boolean =>
    job ? job.state === 'pending' || job.state === 'running' : scriptsError !== undefined;

  return pools.map((pool): DiagnosedPool => {
    const census = censusOf(pool, members, read, now);
    const { machines, oldSets, newMachines, isStale } = census;
    const hasOld = machines.old > 0 || total(oldSets, 'spec', 'replicas') > 0;
    const held = heldBy(pool, hasOld);
    const isComplete = machines.new === machines.wanted && machines.newAvailable >= machines.wanted;
    const isDone = isComplete && !hasOld && !isStale && !newMachines.some(isUpdating);

    const templates = templatesOf(pool).map((use) => judgeTemplate(pool, use));
    // Templates may well go before a pool that is being deleted does.
    const needed = held === 'deleting' ? [] : templates;
    const missing = needed.filter(({ state }) => state === 'missing');
    const progressAt = lastProgress(census, now);
    const idleSeconds = (now - progressAt) / 1000;
    const isMoving = !isDone && !held && missing.length === 0;
    const stall = isMoving && idleSeconds >= stalledAfterSeconds ? stallOf(census) : undefined;

    let verdict: Verdict = isDone ? 'current' : 'rolling';
    if (needed.some(({ state, deployedName }) => state === 'differs' || deployedName !== undefined))
      verdict = 'drifted';
    if (stall) verdict = 'stalled';
    if (missing.length > 0) verdict = 'blocked';

    const { kind, namespace = '', name, resource } = pool;
    const heldFor = canaryHolding(resource);
    return {
      status: {
        kind,
        namespace,
        name,
        verdict,
        held,
        ...(heldFor !== undefined && { heldFor }),
        needsAttention: verdict !== 'current' && verdict !== 'rolling',
        inProgress: missing.length > 0 ? missing.every(mayAppear) : isMoving && !stall,
        templates,
        machines,
        lastProgress: isDone ? null : new Date(progressAt).toISOString(),
        scalingUp: scalingUpOf(census),
        stall: stall ? { cause: stall.cause, maxUnavailable: stall.maxUnavailable } : null,
      },
      diagnosis: {
        isDone,
        isStale,
        idleSeconds,
        stall,
        release: helmReleaseOf(resource),
        lostByOldSets: lostByOldSets(census),
        scriptsError,
      },
    };
  });
}
