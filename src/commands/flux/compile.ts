import { kustomize } from '../../adapters/kustomize.js';
import { UsageError } from '../../base/errors.js';
import { listAt, stringAt } from '../../base/json.js';
import { compileEntry, type Entry } from '../../flux/entry.js';
import type { HelmRelease } from '../../flux/release.js';
import { composeValues, type ValuesSource } from '../../flux/values.js';
import { controllerView, type Rendering, type View } from '../../flux/view.js';
import { quirksOf, type HelmQuirks } from '../../helm/versions.js';
import { keyOf } from '../../kube/identity.js';
import { Stream } from '../../kube/stream.js';
import type { Helm, Kustomize } from '../../ports/programs.js';
import type { Files } from '../../ports/system.js';
import { runRender, type GivenOptions, type Outcome } from '../../rename/render.js';
import { asKustomizeReads } from '../../yaml/kustomize.js';
import { flowText } from '../../yaml/write.js';

/** One HelmRelease, and how its controller will render it. */
export interface Reconciliation {
  release: HelmRelease;
  controllerHelm: HelmQuirks;
  options: GivenOptions;
}

export type ChartRenderer = (sources: readonly ValuesSource[]) => Promise<Rendering>;

export async function chartRenderer(
  chart: string,
  helmArgs: readonly string[],
  { release, controllerHelm, options }: Reconciliation,
  { helm, files }: { helm: Helm; files: Files },
): Promise<ChartRenderer> {
  const chartSpec = ['spec', 'chart', 'spec'];
  const hasFlag = (pattern: RegExp): boolean => helmArgs.some((arg) => pattern.test(arg));
  if (listAt(release.resource.value, ...chartSpec, 'valuesFiles').length > 0 && !hasFlag(/^(-f|--values)/)) {
    throw new UsageError('the HelmRelease has valuesFiles, which lie in its source; pass each as: -- --values FILE');
  }
  const version =
    files.exists(chart) || hasFlag(/^--version/)
      ? undefined
      : stringAt(release.resource.value, ...chartSpec, 'version');
  // The HelmRelease's values come last, so that they beat any file that is passed on.
  const args = [...helmArgs, ...(version ? [`--version=${version}`] : []), '--values=-'];
  const render = { chart, release: release.releaseName, namespace: options.namespace, args };
  const own = controllerHelm.reprints ? quirksOf(await helm.version()) : undefined;
  const canCapture = own?.reprints && own.trimsEveryDocument === controllerHelm.trimsEveryDocument;
  return async (sources) => {
    const input = flowText(composeValues(release.resource, sources));
    const printed = await helm.template({ ...render, input });
    return { printed, captured: canCapture ? await helm.postRendererInput({ ...render, input }) : undefined };
  };
}

export interface Compiled {
  view: View;
  outcome: Outcome;
  /** Missing when the render is refused. */
  entry?: Entry;
}

async function throughEarlier(text: string, { earlier }: HelmRelease, kustomize: Kustomize): Promise<string> {
  let stream = text;
  for (const settings of earlier) stream = await kustomize(stream, settings);
  return stream;
}

/** Names by what Kubernetes would read, so that names match Helm's, and guards on what kustomize will read. */
export async function compile(
  rendering: Rendering,
  { release, controllerHelm, options }: Reconciliation,
  kustomize: Kustomize,
): Promise<Compiled> {
  const view = controllerView(rendering, controllerHelm, release.strategy);
  const stream = Stream.of(view.text);
  const asJson = stream.mentioning(['']).map(({ value }) => `---\n${flowText(value)}\n`);
  const usesKustomize = release.earlier.length > 0 && stream.unreadable.length === 0;
  const outcome = runRender(
    usesKustomize ? await throughEarlier(asJson.join(''), release, kustomize) : view.text,
    options,
  );
  if (!outcome.renaming || !outcome.report.ok) return { view, outcome };

  const seenText = asKustomizeReads(await throughEarlier(view.text, release, kustomize));
  const seen = new Map(
    Stream.of(seenText, options.namespace)
      .mentioning([''])
      .map((resource) => [keyOf(resource), resource.value]),
  );
  return {
    view,
    outcome,
    entry: compileEntry(outcome.renaming, (resource) => seen.get(keyOf(resource)) ?? resource.value, release.strategy),
  };
}
