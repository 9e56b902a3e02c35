import { equal, setIn, type JsonObject } from '../../lib/json.js';
import { CORE_GROUP, isProviderGroup } from '../../lib/kube/groups.js';
import { diffOf, notCompared } from '../../release/diff.js';
import type { ApplyMethod } from '../../system/helm/apply-method.js';
import { isFlagOn } from '../../system/helm/arguments.js';
import { keyInAnyGroup } from '../../lib/kube/identity.js';
import { ANNOTATION, liveResource, MANAGED_LABEL, type Resource } from '../../lib/kube/resource.js';
import { Stream } from '../../lib/kube/stream.js';
import { indexOf } from '../../lib/kube/lookup.js';
import { compareWithLive } from '../../release/compare-live.js';
import { resourcesAfter, type RenameOptions, type Renaming } from '../../render/renaming.js';
import { templatesToKeep, type Kept, type Running } from '../../release/adoption.js';
import { firstStage, objectOf, type Canary } from './canary.js';
import { markable, markFor, UPGRADE_MARK } from '../../release/marks.js';
import { fragileTexts, restoreTexts } from '../../release/reprint.js';
import type { Deployer } from '../../system/helm/deployer.js';
import type { Say } from '../../system/terminal.js';
import { manifestsOf } from '../../release/previous.js';
import { buildRenaming } from '../../render/build.js';
import { Draft } from '../../render/draft.js';
import { isCarried } from '../../render/gather.js';
import { runRender, type RenderResult } from '../../render/render.js';
import type { Diff, PoolDiff } from '../../release/results.js';
import { isTemplate } from '../../render/templates.js';
import { withNotesInWords } from '../../release/report/notes.js';
import { label } from '../../lib/format.js';
import type { Run } from './run.js';
import { Survey, type Manifest } from './survey.js';

/** A render, renamed for this cluster, and what applying it would do. */
export interface Prepared {
  /** What Helm handed over. */
  input: string;
  render: RenderResult;
  plan: Diff;
  live: Resource[];
  kept: Kept[];
}

/** Marks the pools, and undoes what Helm 4 does to block scalars. */
async function groomed(
  stream: Stream,
  renaming: Renaming,
  live: readonly Resource[],
  deployer: Deployer,
): Promise<string> {
  const draft = new Draft();
  const mark = markFor(renaming.options);
  for (const pool of markable(renaming.resources)) draft.set(pool, ['metadata', 'annotations', UPGRADE_MARK], mark);
  const texts = fragileTexts(renaming, indexOf(live), deployer.quirks);
  const untouched = texts.some(({ settled }) => settled === undefined) ? await deployer.renderUntouched() : '';
  restoreTexts(draft, texts, indexOf(Stream.of(untouched, renaming.options.namespace).mentioning([CORE_GROUP])));
  return stream.edited(draft.changes).text;
}

/** A template that names another is hashed with that one's name in it, so one adoption can lead to the next. */
function adoptAll(text: string, options: RenameOptions, running: Running): Kept[] {
  const stream = Stream.of(text, options.namespace);
  const kept: Kept[] = [];
  for (;;) {
    const renaming = buildRenaming(stream, { ...options, livePins: kept.map(({ pin }) => pin) });
    const more = templatesToKeep(renaming, running).filter(({ live }) => !kept.some((each) => each.live === live));
    kept.push(...more);
    if (more.length === 0 || !renaming.links.some(({ resource }) => isTemplate(resource, options))) return kept;
  }
}

/** The release's live templates, so that Helm neither deletes an outgoing one nor fails to roll back to it. */
function toCarry({ release, options }: Survey, live: readonly Resource[], say: Say): JsonObject[] {
  if (!options.keep) return [];
  const templates = live.filter(({ group }) => isProviderGroup(group));
  return manifestsOf(templates, release, options, say).map((template) =>
    setIn(
      setIn(template, ['metadata', 'labels', MANAGED_LABEL], 'true'),
      ['metadata', 'annotations', ANNOTATION.resourcePolicy],
      'keep',
    ),
  );
}

export async function prepare(input: string, survey: Survey, run: Run): Promise<Prepared> {
  const {
    request: { capacities, helmFlags },
    ports,
  } = run;
  const { release, options, deployed, base } = survey;
  const stream = Stream.of(input, release.namespace);
  const first = buildRenaming(stream, options);
  const live = await survey.live(first);
  const text = await groomed(stream, first, live, ports.deployer);
  const kept = adoptAll(text, options, {
    release,
    live,
    deployed: deployed.renaming,
    carried: deployed.objects.filter(isCarried),
    takesOwnership: isFlagOn(helmFlags, 'take-ownership'),
  });
  const carried = toCarry(survey, live, ports.say);
  const render = runRender(text, { ...options, livePins: kept.map(({ pin }) => pin) }, carried);
  const { renaming, report } = render;
  if (!renaming) return { input, render, live, kept, plan: notCompared(report.findings) };

  const upgrade = {
    renaming,
    release,
    capacities,
    method: run.applyMethod(survey),
    now: ports.clock.now(),
    deployed: base && deployed.objects,
    carried: carried.map(liveResource),
  };
  return { input, render, live, kept, plan: diffOf(render, compareWithLive(upgrade, live)) };
}

/** What applying a finished manifest would do. */
export function planOf(
  { renaming, objects }: Manifest,
  { release, deployed }: Survey,
  live: readonly Resource[],
  now: number,
  method?: ApplyMethod,
): PoolDiff[] {
  const upgrade = { renaming, release, now, method, deployed: deployed.objects, carried: objects.filter(isCarried) };
  return compareWithLive(upgrade, live).pools.map(withNotesInWords);
}

/** Says how a later render of the same upgrade goes beyond the one that was shown, if it does. */
export function departure(shown: Prepared, again: Prepared): string | undefined {
  if (!again.plan.ok) return 'it now has findings that refuse it';
  const approved = new Map(shown.plan.pools.map((pool) => [keyInAnyGroup(pool), pool]));
  const isUnstableAllowed = shown.render.renaming?.options.ignore.includes('unstable-spec');
  const [before, after] = [shown, again].map(({ render: { renaming } }) =>
    indexOf(renaming ? resourcesAfter(renaming) : []),
  );
  const changed = again.plan.pools.find((pool) => {
    const earlier = approved.get(keyInAnyGroup(pool));
    if (!earlier || pool.effects.some((effect) => !earlier.effects.includes(effect))) return true;
    if ((pool.machinesLost ?? Infinity) > (earlier.machinesLost ?? Infinity)) return true;
    // A new pool may hold a random value that `lookup` keeps from then on.
    const object = objectOf(pool);
    return (
      earlier.status !== 'added' &&
      !isUnstableAllowed &&
      !equal(before?.(object)?.value.spec, after?.(object)?.value.spec)
    );
  });
  return changed && `${label(changed)} is no longer as shown`;
}

/** What Helm is to apply: the whole upgrade, or a canary's first stage. */
export function manifestFor({ render }: Prepared, { deployed, options }: Survey, canary?: Canary): string {
  if (!render.output) throw new Error('a refused render has no manifest');
  const { text } = render.output;
  return canary ? firstStage(Stream.of(text, options.namespace), deployed.objects, canary, markFor(options)) : text;
}
