import { unique } from '../../base/collections.js';
import { getIn, stringAt } from '../../base/json.js';
import { CORE_GROUP } from '../../capi/kinds.js';
import { rolloutOf } from '../../capi/rollout.js';
import { fitOf, type Fit } from '../drift.js';
import { keyOf } from '../../kube/identity.js';
import { ANNOTATION, annotationOf, type Resource } from '../../kube/resource.js';
import { JobIndex, jobState, type JobState } from './jobs.js';
import {
  conditionOf,
  countAt,
  deletedAt,
  holds,
  livePools,
  templateRefsOf,
  type LivePool,
  type TemplateRef,
} from './pools.js';
import { explainStall, lastProgress, total, type Machines, type Stall } from './stall.js';

export const VERDICTS = ['current', 'rolling', 'blocked', 'stalled', 'drifted'] as const;
export type Verdict = (typeof VERDICTS)[number];

/** One look at the cluster. */
export interface Snapshot {
  /** MachineDeployments, MachineSets and Machines. */
  objects: readonly Resource[];
  templates: readonly Resource[];
  /** Jobs and ConfigMaps, as far as they were needed and could be listed. */
  scripts: readonly Resource[];
  /** Why they could not all be listed. */
  scriptsError?: string;
  now: number;
}

export interface TemplateStatus {
  role: string;
  kind: string;
  name: string;
  state: Fit | 'missing';
  /** For a missing one: the newest Job that names it. */
  job: JobState | null;
}

export interface PoolStatus {
  kind: string;
  namespace: string;
  name: string;
  verdict: Verdict;
  /** Why it is not expected to roll by itself. */
  held: 'deleting' | 'paused' | 'on-delete' | null;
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

const HELD_SAYS = {
  deleting: 'It is being deleted.',
  paused: 'It is paused, so no machine is replaced until it or its Cluster is resumed.',
  'on-delete': 'Its strategy is OnDelete, so an old machine is replaced only when you delete it.',
} as const;

export function formatDuration(seconds: number): string {
  const whole = Math.max(0, Math.floor(seconds));
  const parts = { d: whole / 86400, h: (whole / 3600) % 24, m: (whole / 60) % 60, s: whole % 60 };
  const written = Object.entries(parts).flatMap(([unit, count]) => (count >= 1 ? [`${Math.floor(count)}${unit}`] : []));
  return written.slice(0, 2).join('') || '0s';
}

function machinesOf({ newSet, oldSets }: LivePool, wanted: number): Machines {
  return {
    wanted,
    new: countAt(newSet, 'status', 'replicas'),
    newAvailable: countAt(newSet, 'status', 'availableReplicas'),
    old: total(oldSets, 'status', 'replicas'),
    oldAvailable: total(oldSets, 'status', 'availableReplicas'),
  };
}

function heldBy(resource: Resource, awaitsDeletions: boolean): PoolStatus['held'] {
  if (deletedAt(resource)) return 'deleting';
  // The condition is how a paused Cluster shows on its pools.
  const paused =
    getIn(resource.value, 'spec', 'paused') === true ||
    annotationOf(resource.value, `${CORE_GROUP}/paused`) !== undefined ||
    holds(resource, 'Paused');
  if (paused) return 'paused';
  return awaitsDeletions ? 'on-delete' : null;
}

function scalingUpOf({ resource, newSet }: LivePool): string | null {
  const messages = [resource, newSet].map((each) => stringAt(conditionOf(each, 'ScalingUp'), 'message') ?? '');
  const message = messages.find((each) => each.includes('blocked')) ?? messages.find(Boolean);
  return message?.replace(/\s*\n\s*/g, ' ') ?? null;
}

function aboutJob(job: JobState | null, scriptsError: string | undefined): string[] {
  if (!job && scriptsError !== undefined) return [`Whether a Job creates it is unknown: ${scriptsError}`];
  const again = 'deploy the release again';
  if (!job) return ['No Job names it: if one was to create it, that Job has expired or was deleted.', `fix: ${again}.`];
  const { namespace, name, state, reason } = job;
  const subject = `Job ${namespace}/${name}, which names it,`;
  const why = reason === null ? '' : ` (${reason})`;
  const log = `read its log (kubectl logs -n ${namespace} job/${name})`;
  switch (state) {
    case 'failed':
      return [`${subject} has failed${why}.`, `fix: ${log}, mend the cause, delete the Job and ${again}.`];
    case 'complete':
      return [
        `${subject} has completed, so the template was deleted since, or the script hid a failure.`,
        `fix: ${log}, delete the Job and ${again}.`,
      ];
    case 'suspended':
      return [`${subject} is suspended.`, 'fix: resume the Job.'];
    default:
      return [`${subject} is ${state}${why}.`];
  }
}

function aboutTemplate({ kind, name, state, job }: TemplateStatus, scriptsError: string | undefined): string[] {
  if (state === 'missing')
    return [`${kind} ${name} does not exist, so no machine can be created.`, ...aboutJob(job, scriptsError)];
  if (state !== 'differs') return [];
  return [
    `${kind} ${name} is not what was hashed: its spec, its name and its ${ANNOTATION.digest} do not agree.`,
    'fix: see the difference with "talos-hash plan". Put it into the chart, or delete the template and deploy again.',
  ];
}

/** Every template that a MachineDeployment or a MachineSet names. */
export function templatesWanted(objects: readonly Resource[]): TemplateRef[] {
  return objects.filter((object) => object.kind !== 'Machine').flatMap(templateRefsOf);
}

export function judgePools(snapshot: Snapshot, stalledAfterSeconds: number): PoolStatus[] {
  const { objects, scripts, scriptsError, now } = snapshot;
  const live = new Map(snapshot.templates.map((template) => [keyOf(template), template]));
  const jobs = new JobIndex(scripts, unique(templatesWanted(objects).map(({ kind }) => kind)));

  const judgeTemplate = (ref: TemplateRef): TemplateStatus => {
    const { role, kind, name } = ref;
    const template = live.get(keyOf(ref));
    if (template) return { role, kind, name, state: fitOf(template, jobs.creating(ref).length > 0), job: null };
    const [job] = jobs.naming(ref);
    return { role, kind, name, state: 'missing', job: job ? jobState(job) : null };
  };

  const mayAppear = ({ job }: TemplateStatus): boolean =>
    job ? job.state === 'pending' || job.state === 'running' : scriptsError !== undefined;

  const lostByOldSets = ({ resource, oldSets }: LivePool): string[] => {
    const own = templateRefsOf(resource).map(keyOf);
    return oldSets
      .filter((set) => countAt(set, 'status', 'replicas') > 0)
      .flatMap((set) =>
        templateRefsOf(set)
          .filter((ref) => !live.has(keyOf(ref)) && !own.includes(keyOf(ref)))
          .map(
            ({ kind, name }) =>
              `The old MachineSet ${set.name} has lost ${kind} ${name}: it cannot replace a machine, nor scale down before Cluster API v1.9.`,
          ),
      );
  };

  const judge = (pool: LivePool): PoolStatus => {
    const { resource, newSet, oldSets } = pool;
    const rollout = rolloutOf(resource.value, newSet ? countAt(newSet, 'spec', 'replicas') : undefined);
    const machines = machinesOf(pool, rollout.replicas);
    const hasOld = machines.old > 0 || total(oldSets, 'spec', 'replicas') > 0;
    const held = heldBy(resource, rollout.onDelete && hasOld);
    const done = !hasOld && machines.new === machines.wanted && machines.newAvailable >= machines.wanted;

    const templates = templateRefsOf(resource).map(judgeTemplate);
    // Templates may well go before a pool that is being deleted does.
    const faulty = held === 'deleting' ? [] : templates;
    const missing = faulty.filter(({ state }) => state === 'missing');
    const progressAt = lastProgress(pool, machines, now);
    const idleSeconds = (now - progressAt) / 1000;
    const moving = !done && !held && missing.length === 0;
    const stalled = moving && idleSeconds >= stalledAfterSeconds ? explainStall(pool, machines, rollout) : undefined;

    let verdict: Verdict = done ? 'current' : 'rolling';
    if (faulty.some(({ state }) => state === 'differs')) verdict = 'drifted';
    if (stalled) verdict = 'stalled';
    if (missing.length > 0) verdict = 'blocked';

    const scalingUp = scalingUpOf(pool);
    return {
      kind: resource.kind,
      namespace: resource.namespace ?? '',
      name: resource.name ?? '',
      verdict,
      held,
      needsAttention: verdict !== 'current' && verdict !== 'rolling',
      inProgress: missing.length > 0 ? missing.every(mayAppear) : moving && !stalled,
      templates,
      machines,
      lastProgress: done ? null : new Date(progressAt).toISOString(),
      scalingUp,
      stall: stalled?.stall ?? null,
      details: [
        ...(scalingUp !== null && (stalled || missing.length > 0) ? [`Cluster API says: ${scalingUp}`] : []),
        ...(stalled ? [`No progress for ${formatDuration(idleSeconds)}.`, ...stalled.says] : []),
        ...faulty.flatMap((template) => aboutTemplate(template, scriptsError)),
        ...(held && !done ? [HELD_SAYS[held]] : []),
        ...(held === 'deleting' ? [] : lostByOldSets(pool)),
      ],
    };
  };
  return livePools(objects, now).map(judge);
}
