import type { Finding } from '../../lib/findings/finding.js';
import { valuesSources } from '../../gitops/flux/values.js';
import type { HelmQuirks } from '../../render/helm-versions.js';
import type { System } from '../../system/system.js';
import { withProblems, type GivenOptions } from '../../render/render.js';
import { chartRenderer, type ChartRenderer } from './chart.js';
import { entryProblems, stalePatches, tooLarge, type Generated, type Recompile } from './checks.js';
import { compile } from './compile.js';
import { aboutHelmRelease, findHelmRelease, readManifests, textWithEntry, valueWithEntry } from './file.js';
import { readText } from '../../system/files.js';
import { dependenceOnSecrets, literalSecrets } from './secrets.js';
import { unstableProblems } from './unstable.js';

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
}

export interface FluxResult {
  ok: boolean;
  findings: Finding[];
  /** The file with its new entry, in the mode `print`. */
  output?: string | Buffer;
}

export async function flux(
  { file, name, valuesFrom, source, controllerHelm, options: given, mode }: FluxRequest,
  system: System,
): Promise<FluxResult> {
  const { files, kustomize } = system;
  const own = readManifests(files, file);
  const manifests = [own, ...valuesFrom.map((each) => readManifests(files, each))];
  const unreadable = manifests.flatMap((each) => each.unreadable);
  if (unreadable.length > 0) return { ok: false, findings: unreadable };

  const helmRelease = findHelmRelease(files, own, name);
  const options = { ...given, namespace: helmRelease.targetNamespace ?? given.namespace };
  const reconciliation = { helmRelease, controllerHelm, options };
  const objects = manifests.flatMap(({ resources }) => resources);
  const sources = aboutHelmRelease(own, helmRelease.resource, () =>
    valuesSources(helmRelease.resource, objects, { lenient: 'rendered' in source }),
  );
  const render: ChartRenderer =
    'chart' in source
      ? await chartRenderer(source.chart, source.helmArgs, reconciliation, system)
      : () => Promise.resolve({ printed: readText(files, source.rendered).text });
  const recompile: Recompile = async (values, circumstances) =>
    compile(await render(values, circumstances), reconciliation, kustomize);
  const { view, outcome, entry, oldEntry } = await recompile(sources);
  const { renaming } = outcome;
  if (!entry || !oldEntry || !renaming) return { ok: false, findings: outcome.report.findings };

  const generated: Generated = { helmRelease, sources, view, entry, renaming };
  const again = 'chart' in source ? recompile : undefined;
  const unstable = again ? await unstableProblems(generated, again) : [];
  const { ok, findings } = withProblems(outcome, [
    ...unstable,
    // Where two renders differ anyway, a third cannot show what depends on a Secret.
    ...(again && !unstable.some(({ code }) => code === 'unstable-spec')
      ? await dependenceOnSecrets(generated, again)
      : []),
    ...literalSecrets(generated, again !== undefined),
    ...entryProblems(generated),
    ...(mode === 'check' ? stalePatches(generated, oldEntry) : []),
    ...tooLarge(mode === 'check' ? helmRelease.resource.value : valueWithEntry(helmRelease, entry.value), helmRelease),
  ]).report;
  if (!ok || mode === 'check') return { ok, findings };

  const text = textWithEntry(own, helmRelease, entry.value);
  if (mode === 'print') return { ok, findings, output: own.content.encode(text) };
  if (text !== own.content.text) files.replace(file, own.content.encode(text));
  return { ok, findings };
}
