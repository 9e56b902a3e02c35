import { ProgramRefusal } from '../../lib/errors.js';
import { entriesAt, getIn } from '../../lib/json.js';
import { chartName, type ChartFiles } from '../../system/helm/chart.js';
import { toFindings, type Finding, type Problem } from '../../lib/findings/finding.js';
import { duplicateObjects } from '../flux/duplicate-objects.js';
import { committedEntry, HelmReleaseError, readHelmRelease, type HelmRelease } from '../flux/release.js';
import { withSecretsAltered } from '../flux/secrets.js';
import type { RenderVariant } from '../flux/render-variants.js';
import { chartOriginOf, type ChartOrigin } from '../flux/sources.js';
import { composeValues, isEncrypted, valuesSources, type ValuesSource } from '../flux/values.js';
import { postRendererInput, allResources } from '../flux/post-renderer-input.js';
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
import { canCaptureInput, postRender, renderChart, renderOnCluster } from '../flux/controller.js';
import { chartFinder, type ChartChoice } from './charts.js';
import { redactFailure } from './redact.js';

/** What is the same for every HelmRelease of one run. */
export interface RenderSettings {
  options: GivenOptions;
  controllerHelm: HelmQuirks;
  /** Further arguments for Helm. */
  helmArgs: readonly string[];
  /** The arguments that let a chart's `lookup` see the cluster. Only `plan` has one. */
  clusterArgs?: readonly string[];
}

/** All that one stream's HelmReleases need for rendering: their charts, and the objects that they refer to. */
export interface RenderInputs extends ChartChoice {
  /** Sources, ConfigMaps and Secrets. Of two with one name, the later counts. */
  objects: readonly Resource[];
}

/** A HelmRelease, with the objects that Flux would apply for it. */
export interface RenderedRelease {
  helmRelease: HelmRelease;
  origin: ChartOrigin | undefined;
  chart: ChartFiles;
  chartName: string;
  sources: readonly ValuesSource[];
  stream: string;
  /** The options for checking the stream. They set `asIs`, since nothing renames it after Flux's post-renderers. */
  options: GivenOptions;
  /** Renders it again, with these values. */
  again(sources: readonly ValuesSource[], variant?: RenderVariant): Promise<string>;
}

/** A HelmRelease that could not be rendered, and the finding that says why. */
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
  for (const object of allResources(stream))
    for (const part of ['labels', 'annotations'])
      for (const [key, value] of entriesAt(resource.value, 'spec', 'commonMetadata', part))
        draft.set(object, ['metadata', part, key], value);
  return stream.edited(draft.changes).text;
}

const callsLookup = (chart: ChartFiles): boolean => [...chart.values()].some((content) => content.includes('lookup'));

export type RenderHelmRelease = (resource: Resource, inputs: RenderInputs) => Promise<RenderedRelease | RenderFailure>;

/** Renders as helm-controller would. A HelmRelease that fails gives a finding; a missing or killed program throws. */
export async function helmReleaseRenderer(
  { options, controllerHelm, helmArgs, clusterArgs }: RenderSettings,
  system: System,
): Promise<RenderHelmRelease> {
  const findChart = chartFinder(helmArgs, system);
  const canCapture = await canCaptureInput(controllerHelm, system.helm);

  const render = async (
    helmRelease: HelmRelease,
    chart: ChartFiles,
    sources: readonly ValuesSource[],
  ): Promise<string> => {
    const { resource, releaseName, targetNamespace, strategy, postRenderers } = helmRelease;
    const lookupArgs = callsLookup(chart) ? clusterArgs : undefined;
    const args = [...(lookupArgs ?? []), ...splitHelmArguments(helmArgs).template];
    const request = { chart: chartName(chart), files: chart, release: releaseName, namespace: targetNamespace, args };
    // Capturing avoids a guess at last newlines. A wrong guess is harmless in a diff, where both sides share it, but
    // could fail a guard or differ from the cluster.
    const captures = canCapture && (clusterArgs !== undefined || committedEntry(helmRelease) !== undefined);
    const values = composeValues(resource.value, sources);
    const helmOutput = await (lookupArgs
      ? renderOnCluster(request, values, system.helm)
      : renderChart(request, values, captures, system.helm));
    const input = postRendererInput(helmOutput, controllerHelm, strategy);
    const [duplicate] = duplicateObjects(allResources(Stream.of(input.text)), strategy);
    if (duplicate) throw new HelmReleaseError(`renders ${describe(duplicate.resource)}, which ${duplicate.says}`);
    // helm-controller adds its labels with kustomize, so kustomize reads the stream even with no post-renderer.
    const text =
      postRenderers.length > 0
        ? await postRender(input.text, helmRelease, system.kustomize)
        : asKustomizeReads(input.text);
    const hooks = input.withheldHooks.map(({ value }) => `---\n${flowText(value)}\n`);
    return withCommonMetadata(text, helmRelease) + hooks.join('');
  };

  return async (resource, inputs) => {
    let sources: readonly ValuesSource[] = [];
    let withOtherSecrets: (() => Promise<string>) | undefined;
    try {
      const helmRelease = readHelmRelease(resource);
      if (isEncrypted(resource.value))
        throw new HelmReleaseError('is encrypted; decrypt it before you build the stream');
      sources = valuesSources(resource, inputs.objects, { flag: inputs.flags.valuesFrom });
      const origin = chartOriginOf(helmRelease, inputs.objects);
      const chart = await findChart(origin, inputs);
      const again: RenderedRelease['again'] = (values, variant) =>
        render(helmRelease, variant?.simulate(chart) ?? chart, values);
      if (sources.some(({ isSecret }) => isSecret)) withOtherSecrets = () => again(withSecretsAltered(sources));
      const stream = await again(sources);
      const checkOptions = { ...options, namespace: helmRelease.targetNamespace, asIs: true };
      return { helmRelease, origin, chart, chartName: chartName(chart), sources, stream, options: checkOptions, again };
    } catch (error) {
      if (!(error instanceof HelmReleaseError || error instanceof ProgramRefusal)) throw error;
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
