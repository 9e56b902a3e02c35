import { ProgramRefusal } from '../../lib/errors.js';
import { entriesAt, getIn } from '../../lib/json.js';
import { chartName, type ChartFiles } from '../../system/helm/chart.js';
import { toFindings, type Finding, type Problem } from '../../lib/findings/finding.js';
import { duplicateObjects } from '../flux/duplicate-objects.js';
import { committedEntry, HelmReleaseFault, readHelmRelease, type HelmRelease } from '../flux/release.js';
import { withSecretsAltered } from '../flux/secrets.js';
import { chartOriginOf } from '../flux/sources.js';
import { composeValues, isEncrypted, valuesSources, type ValuesSource } from '../flux/values.js';
import { controllerView, everything } from '../flux/view.js';
import { splitHelmArguments } from '../../system/helm/pull.js';
import type { HelmQuirks } from '../../render/helm-versions.js';
import { describe } from '../../lib/kube/identity.js';
import type { Resource } from '../../lib/kube/resource.js';
import { Stream } from '../../lib/kube/stream.js';
import { DEFAULT_OPTIONS } from '../../config/options.js';
import type { System } from '../../system/system.js';
import { Draft } from '../../render/draft.js';
import type { GivenOptions } from '../../render/render.js';
import { asKustomizeReads } from '../../lib/yaml/kustomize.js';
import { flowText } from '../../lib/yaml/write.js';
import { canCapture, postRender, renderChart, renderOnCluster } from '../flux/controller.js';
import { chartFinder, type ChartChoice } from './charts.js';
import { redactFailure } from './redact.js';

export interface RenderSettings {
  options: GivenOptions;
  controllerHelm: HelmQuirks;
  /** Further arguments for Helm. */
  helmArgs: readonly string[];
  /** The arguments that let a chart's `lookup` see the cluster. Only `plan` has one. */
  clusterArgs?: readonly string[];
}

/** What one stream's HelmReleases are rendered from. */
export interface RenderInputs extends ChartChoice {
  /** Sources, ConfigMaps and Secrets. Of two with one name, the later counts. */
  objects: readonly Resource[];
}

/** A HelmRelease, with the objects that Flux would apply for it. */
export interface RenderedRelease {
  helmRelease: HelmRelease;
  chart: ChartFiles;
  chartName: string;
  sources: readonly ValuesSource[];
  stream: string;
  /** For judging the stream. Nothing runs after Flux's own post-renderers, so its names are taken as they stand. */
  options: GivenOptions;
  /** Renders it again, with these values. */
  again(sources: readonly ValuesSource[]): Promise<string>;
}

export interface RenderFailure {
  failure: Finding;
}

export const hasFailed = (result: object | undefined): result is RenderFailure =>
  result !== undefined && 'failure' in result;

/** Findings about a HelmRelease itself. */
export function helmReleaseFindings(problems: readonly Problem[], options: GivenOptions): Finding[] {
  return toFindings(problems, { ...DEFAULT_OPTIONS, ...options }).map((finding) => ({ ...finding, line: null }));
}

export function renderFailure(resource: Resource, says: string): RenderFailure {
  const isStale = /\bSTALE\b/.test(says);
  const fix = isStale
    ? 'run "talos-hash flux --write" on it, and commit the result.'
    : 'mend that. If it has no pools, leave it out: --name picks the HelmReleases to render.';
  const code = isStale ? 'stale-patches' : 'unrendered-helmrelease';
  return { failure: helmReleaseFindings([{ code, resource, path: [], says, fix }], {})[0] as Finding };
}

function withCommonMetadata(text: string, { resource }: HelmRelease): string {
  if (getIn(resource.value, 'spec', 'commonMetadata') === undefined) return text;
  const [stream, draft] = [Stream.of(text), new Draft()];
  for (const object of everything(stream))
    for (const part of ['labels', 'annotations'])
      for (const [key, value] of entriesAt(resource.value, 'spec', 'commonMetadata', part))
        draft.set(object, ['metadata', part, key], value);
  return stream.edited(draft.changes).text;
}

const callsLookup = (chart: ChartFiles): boolean => [...chart.values()].some((content) => content.includes('lookup'));

export type RenderHelmRelease = (
  resource: Resource,
  supplies: RenderInputs,
) => Promise<RenderedRelease | RenderFailure>;

/** Renders as helm-controller would. Only a program that is missing or killed ends the whole run. */
export async function helmReleaseRenderer(
  { options, controllerHelm, helmArgs, clusterArgs }: RenderSettings,
  system: System,
): Promise<RenderHelmRelease> {
  const findChart = chartFinder(helmArgs, system);
  const isExactPossible = await canCapture(controllerHelm, system.helm);

  const render = async (
    helmRelease: HelmRelease,
    chart: ChartFiles,
    sources: readonly ValuesSource[],
  ): Promise<string> => {
    const { resource, releaseName, targetNamespace, strategy, postRenderers } = helmRelease;
    const lookupArgs = callsLookup(chart) ? clusterArgs : undefined;
    const args = [...(lookupArgs ?? []), ...splitHelmArguments(helmArgs).template];
    const request = { chart: chartName(chart), files: chart, release: releaseName, namespace: targetNamespace, args };
    // A guess at a last newline is the same on both sides of a diff, but could fail a guard or differ from the cluster.
    const captures = isExactPossible && (clusterArgs !== undefined || committedEntry(helmRelease) !== undefined);
    const values = composeValues(resource, sources);
    const rendering = await (lookupArgs
      ? renderOnCluster(request, values, system.helm)
      : renderChart(request, values, captures, system.helm));
    const view = controllerView(rendering, controllerHelm, strategy);
    const [clash] = duplicateObjects(everything(Stream.of(view.text)), strategy);
    if (clash) throw new HelmReleaseFault(`renders ${describe(clash.resource)}, which ${clash.says}`);
    // The controller has kustomize add its labels even where there is no post-renderer.
    const text =
      postRenderers.length > 0
        ? await postRender(view.text, helmRelease, system.kustomize)
        : asKustomizeReads(view.text);
    const hooks = view.withheld.map(({ value }) => `---\n${flowText(value)}\n`);
    return withCommonMetadata(text, helmRelease) + hooks.join('');
  };

  return async (resource, supplies) => {
    let sources: readonly ValuesSource[] = [];
    let withOtherSecrets: (() => Promise<string>) | undefined;
    try {
      const helmRelease = readHelmRelease(resource);
      if (isEncrypted(resource.value))
        throw new HelmReleaseFault('is encrypted; decrypt it before you build the stream');
      sources = valuesSources(resource, supplies.objects, { flag: supplies.flags.valuesFrom });
      const chart = await findChart(chartOriginOf(helmRelease, supplies.objects), supplies);
      const again = (values: readonly ValuesSource[]): Promise<string> => render(helmRelease, chart, values);
      if (sources.some(({ isSecret }) => isSecret)) withOtherSecrets = () => again(withSecretsAltered(sources));
      const stream = await again(sources);
      const judged = { ...options, namespace: helmRelease.targetNamespace, asIs: true };
      return { helmRelease, chart, chartName: chartName(chart), sources, stream, options: judged, again };
    } catch (error) {
      if (!(error instanceof HelmReleaseFault || error instanceof ProgramRefusal)) throw error;
      const reason = options.showSecrets
        ? error.message
        : await redactFailure(error, resource, sources, withOtherSecrets);
      return renderFailure(
        resource,
        `${error instanceof ProgramRefusal ? 'cannot be rendered: ' : ''}${reason.replace(/\s+/g, ' ')}`,
      );
    }
  };
}
