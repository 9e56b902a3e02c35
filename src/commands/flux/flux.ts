import type { Finding } from '../../lib/findings/finding.js';
import { entryDigest } from '../../gitops/flux/entry-digest.js';
import { valuesSources } from '../../gitops/flux/values.js';
import type { HelmQuirks } from '../../render/helm-versions.js';
import type { System } from '../../system/system.js';
import { withProblems, type GivenOptions } from '../../render/render.js';
import { chartRenderer, type ChartRenderer } from './chart.js';
import { entryProblems, stalePatches, tooLarge, type GeneratedEntry, type Recompile } from './checks.js';
import { compile } from './compile.js';
import { digestProblem } from './digest.js';
import { withErrorsLocated, findHelmRelease, readManifests, textWith, valueWithEntry } from './file.js';
import { readText } from '../../system/files.js';
import { dependenceOnSecrets, literalSecrets } from './secrets.js';
import { unstableProblems } from './unstable.js';

/** The command line of `flux`, such as `flux release.yaml --chart ./pools --write`. */
export interface FluxRequest {
  /** The file that holds the HelmRelease, and which of several is meant. */
  file: string;
  name: string | undefined;
  /** Further files with the ConfigMaps and Secrets that `valuesFrom` names. */
  valuesFrom: readonly string[];
  source: { chart: string; helmArgs: readonly string[] } | { rendered: string };
  controllerHelm: HelmQuirks;
  options: GivenOptions;
  mode: 'print' | 'write' | 'check';
  /** Leave the entry's digest out of the values. */
  noDigest: boolean;
}

export interface FluxResult {
  ok: boolean;
  findings: Finding[];
  /** The file with its new entry, in the mode `print`. */
  output?: string | Buffer;
}

export async function flux(
  { file, name, valuesFrom, source, controllerHelm, options: given, mode, noDigest }: FluxRequest,
  system: System,
): Promise<FluxResult> {
  const { files, kustomize } = system;
  const helmReleaseFile = readManifests(files, file);
  const manifests = [helmReleaseFile, ...valuesFrom.map((each) => readManifests(files, each))];
  const unreadable = manifests.flatMap((each) => each.unreadable);
  if (unreadable.length > 0) return { ok: false, findings: unreadable };

  const helmRelease = findHelmRelease(files, helmReleaseFile, name);
  const options = { ...given, namespace: helmRelease.targetNamespace ?? given.namespace };
  const settings = { helmRelease, controllerHelm, options };
  const objects = manifests.flatMap(({ resources }) => resources);
  const sources = withErrorsLocated(helmReleaseFile, helmRelease.resource, () =>
    valuesSources(helmRelease.resource, objects, { lenient: 'rendered' in source }),
  );
  const render: ChartRenderer =
    'chart' in source
      ? await chartRenderer(source.chart, source.helmArgs, settings, system)
      : () => Promise.resolve({ printed: readText(files, source.rendered).text });
  const recompile: Recompile = async (values, variants) => compile(await render(values, variants), settings, kustomize);
  const { input, outcome, entry, oldEntries } = await recompile(sources);
  const { renaming } = outcome;
  if (!entry || !oldEntries || !renaming) return { ok: false, findings: outcome.report.findings };

  const generated: GeneratedEntry = { helmRelease, sources, input, entry, renaming };
  const canRenderAgain = 'chart' in source;
  const unstable = canRenderAgain ? await unstableProblems(generated, recompile) : [];
  // If two renders differ anyway, a render with other values cannot show what depends on them.
  const canCompare = canRenderAgain && !unstable.some(({ code }) => code === 'unstable-spec');
  const digestRefusal = canCompare && !noDigest ? await digestProblem(generated, recompile) : undefined;
  const digest = noDigest || digestRefusal ? undefined : entryDigest(entry.value);
  const written = valueWithEntry(helmRelease, entry.value, digest);
  const { ok, findings } = withProblems(outcome, [
    ...unstable,
    ...(canCompare ? await dependenceOnSecrets(generated, recompile) : []),
    ...literalSecrets(generated, canRenderAgain, mode === 'check'),
    ...entryProblems(generated),
    ...(mode === 'check' ? stalePatches(generated, oldEntries, digest) : digestRefusal ? [digestRefusal] : []),
    ...tooLarge(mode === 'check' ? helmRelease.resource.value : written, helmRelease),
  ]).report;
  if (!ok || mode === 'check') return { ok, findings };

  const text = textWith(helmReleaseFile, helmRelease, written);
  if (mode === 'print') return { ok, findings, output: helmReleaseFile.content.encode(text) };
  if (text !== helmReleaseFile.content.text) files.replace(file, helmReleaseFile.content.encode(text));
  return { ok, findings };
}
