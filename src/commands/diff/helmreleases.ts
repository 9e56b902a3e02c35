import { groupBy, unique } from '../../lib/collections.js';
import { UsageError } from '../../lib/errors.js';
import { equal } from '../../lib/json.js';
import { SETTINGS_FILE, readSettings } from '../../gitops/embed/settings.js';
import type { Finding } from '../../lib/findings/finding.js';
import { reinstallProblem } from '../../gitops/flux/reinstall.js';
import { requestedChart } from '../../gitops/flux/sources.js';
import { isMasked } from '../../gitops/flux/values.js';
import { keyOf } from '../../lib/kube/identity.js';
import type { Resource } from '../../lib/kube/resource.js';
import type { System } from '../../system/system.js';
import type { Files } from '../../system/files.js';
import type { GivenOptions, Input } from '../../render/render.js';
import type { Diff, PoolDiff } from '../../release/results.js';
import { notCompared, runDiff } from '../../release/diff.js';
import { deployerFindings, withUnfollowed } from '../../release/unfollowed.js';
import { decode } from '../../lib/yaml/encoding.js';
import { holdsNoObject } from '../../render/empty.js';
import { fluxFindings } from '../../gitops/helmreleases/checks.js';
import { helmReleaseDiff, mergeDiffs } from '../../gitops/helmreleases/merge.js';
import { withPrunedObjects } from '../../gitops/helmreleases/pruned.js';
import { redactDiff } from '../../gitops/helmreleases/redact.js';
import {
  renderFailure,
  helmReleaseFindings,
  hasFailed,
  helmReleaseRenderer,
  type RenderFailure,
  type RenderedRelease,
  type RenderInputs,
} from '../../gitops/helmreleases/render.js';
import {
  objectsInFiles,
  originOf,
  renderInputsFor,
  type GitOpsRequest,
  type GivenInputs,
} from '../../gitops/helmreleases/request.js';
import {
  readGitOpsStreams,
  chooseHelmReleases,
  withPlaceholderObject,
  helmReleasesOutsideCharts,
  type GitOpsStream,
} from '../../gitops/helmreleases/stream.js';

export interface GitOpsDiffRequest extends GitOpsRequest {
  inputs: readonly [Input, Input];
  /** For the old stream. */
  givenForOld: GivenInputs;
}

/** A decrypted copy of a new Secret says nothing about the old one, unless the streams show that it has not changed. */
function alsoTrueOfOld(objects: readonly Resource[], before: GitOpsStream, after: GitOpsStream): Resource[] {
  return objects.filter(({ kind, name, namespace }) => {
    const [old, now] = [before, after].map((stream) =>
      stream.objects
        .filter((each) => each.kind === kind && each.name === name && (namespace ?? each.namespace) === each.namespace)
        .map(({ value }) => value),
    );
    return old?.length === 0 || (equal(old, now) && !isMasked(old ?? null));
  });
}

/** `--chart` alone serves both sides, which would hide a move to another version of the chart. */
function lacksOldChart(
  old: Resource,
  now: Resource,
  supplies: readonly [RenderInputs, RenderInputs],
  files: Files,
): boolean {
  const [before, after] = [originOf(old, supplies[0].objects), originOf(now, supplies[1].objects)];
  if (!before || !after) return false;
  // A chart that is not on disk is pulled at each side's own version.
  const version = files.exists(supplies[1].chart ?? '') ? before.version : after.version;
  return !equal(requestedChart({ ...before, version }), requestedChart(after));
}

/** Without a cluster, an embedded chart cannot see that it would keep the name of a running template. */
function withAdoptionNoted(diff: Diff, { chart, chartName }: RenderedRelease): Diff {
  const settings = chart.get(SETTINGS_FILE);
  if (!settings || !readSettings(settings, chartName).lookup) return diff;
  const isAdopted = ({ status, renames, causes }: PoolDiff): boolean =>
    status === 'rolls' &&
    renames.length > 0 &&
    renames.every(({ before, after }) => after.startsWith(`${before}-`)) &&
    causes.every(({ formattingOnly, after }) => formattingOnly || renames.some((rename) => rename.after === after));
  const note =
    'The chart keeps the name of a template that runs with the same spec, and then nothing rolls. Only "plan" can see that.';
  const pools = diff.pools.map((pool): PoolDiff =>
    isAdopted(pool) ? { ...pool, uncertain: true, machinesLost: null, notes: [...pool.notes, note] } : pool,
  );
  return {
    ...diff,
    pools,
    machinesLost: pools.some(({ machinesLost }) => machinesLost === null) ? null : diff.machinesLost,
  };
}

function failures(
  before: RenderedRelease | RenderFailure | undefined,
  after: RenderedRelease | RenderFailure | undefined,
): Finding[] {
  const [old, now] = [before, after].map((result) => (hasFailed(result) ? result.failure : undefined));
  if (now && old?.message.replaceAll('--old-', '--') === now.message) return [now];
  return [...(old ? [{ ...old, run: 'OLD' }] : []), ...(now ? [{ ...now, run: 'NEW' }] : [])];
}

/** One HelmRelease, which either side may lack. `running` is a rendered stream that stands in for a missing old side. */
async function compare(
  before: RenderedRelease | undefined,
  after: RenderedRelease | undefined,
  now: number,
  running = '',
): Promise<Diff> {
  const sides = [before, after].filter((side) => side !== undefined);
  const { helmRelease, options } = sides.at(-1) as RenderedRelease;
  const step = (from: RenderedRelease | undefined, to: RenderedRelease | undefined): Diff =>
    runDiff(from?.stream ?? running, withPlaceholderObject(to?.stream), (to ?? from)?.options ?? options, now);
  const reinstall = before && after && reinstallProblem(before, after);
  const diff = reinstall ? mergeDiffs([step(before, undefined), step(undefined, after)]) : step(before, after);
  const own = [
    ...helmReleaseFindings(reinstall && diff.pools.length > 0 ? [reinstall] : [], options),
    ...(after ? await fluxFindings(after) : []),
  ];
  const noted = after ? withAdoptionNoted(diff, after) : diff;
  return redactDiff(helmReleaseDiff(helmRelease.resource, noted, own, options), sides);
}

/** Helm marks what it prints. Without those marks, a stream with pools of its own may be a GitOps stream all the same. */
function diffCharts(inputs: readonly [Input, Input], options: GivenOptions, now: number): Diff {
  const diff = runDiff(...inputs, options, now);
  const [older = [], newer = []] = inputs.map(helmReleasesOutsideCharts);
  const lacking = (all: Resource[], others: Resource[]): Resource[] =>
    all.filter(({ value }) => !others.some((other) => equal(other.value, value)));
  const changed = [...groupBy([...lacking(newer, older), ...lacking(older, newer)], keyOf).values()];
  const says = 'changed, and was not rendered, since the stream has pools of its own';
  const own = helmReleaseFindings(
    changed.map(([resource]) => ({ code: 'skipped-helmreleases', resource, path: [], says, fix: "pass --name '*'." })),
    options,
  );
  return withUnfollowed(diff, own, options);
}

/** `diff` for two streams, which may be of HelmReleases. */
export async function diffStreams(request: GitOpsDiffRequest, system: System): Promise<Diff> {
  const { inputs, options, names, given, givenForOld, hasGitOpsFlags } = request;
  const { files, clock } = system;
  const [before, after] = readGitOpsStreams(inputs, options, hasGitOpsFlags) ?? [];
  if (!before || !after) return diffCharts(inputs, options, clock.now());
  const unreadable = Object.entries({ OLD: before, NEW: after }).flatMap(([run, stream]) =>
    stream.unreadable.map((finding) => ({ ...finding, run })),
  );
  if (unreadable.length > 0) return notCompared(unreadable);
  if (holdsNoObject(inputs[1])) throw new UsageError('NEW holds no Kubernetes object; did the build fail?');

  const [older = [], newer = []] = chooseHelmReleases([before, after], names);
  const sharesChart = givenForOld.chart === undefined && givenForOld.checkouts.size === 0 && given.chart !== undefined;
  const more = objectsInFiles(given.valuesFrom, options.namespace, files);
  const moreForOld = [
    ...alsoTrueOfOld(more, before, after),
    ...objectsInFiles(givenForOld.valuesFrom, options.namespace, files),
  ];
  const supplies = [
    renderInputsFor(
      before,
      older,
      sharesChart ? { ...givenForOld, chart: given.chart } : givenForOld,
      moreForOld,
      files,
    ),
    renderInputsFor(after, newer, given, more, files),
  ] as const;
  const render = await helmReleaseRenderer(request, system);
  const withPruned = withPrunedObjects(inputs);

  // OLD may be what runs today, rendered, and NEW the one HelmRelease that takes it over.
  const takenOver = older.length === 0 && newer.length === 1 && !after.ownPools ? before.ownPools : undefined;
  const diffs: Diff[] = [];
  for (const key of unique([...newer, ...older].map(keyOf))) {
    const [old, now] = [older, newer].map((all) => all.find((helmRelease) => keyOf(helmRelease) === key));
    const from =
      old && now && sharesChart && lacksOldChart(old, now, supplies, files)
        ? renderFailure(old, 'asked for another chart or version than it does now; give that one with --old-chart')
        : old && (await render(old, supplies[0]));
    const to = now && (await render(now, supplies[1]));
    const hasFailure = hasFailed(from) || hasFailed(to);
    diffs.push(
      hasFailure
        ? notCompared(failures(from, to))
        : await compare(from && withPruned(from), to, clock.now(), takenOver),
    );
  }
  if ((before.ownPools || after.ownPools) && !takenOver)
    diffs.push(
      runDiff(before.ownPools ?? '', withPlaceholderObject(after.ownPools), { ...options, asIs: true }, clock.now()),
    );
  return withUnfollowed(
    mergeDiffs(diffs),
    deployerFindings(decode(inputs[0]).text, decode(inputs[1]).text, options),
    options,
  );
}
