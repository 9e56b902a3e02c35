import { InputError } from '../../base/errors.js';
import type { Finding } from '../../findings/finding.js';
import { findRelease } from '../../flux/release.js';
import { valuesSources } from '../../flux/values.js';
import type { HelmQuirks } from '../../helm/versions.js';
import type { Resource } from '../../kube/resource.js';
import { Stream } from '../../kube/stream.js';
import type { Helm, Kustomize } from '../../ports/programs.js';
import type { Files } from '../../ports/system.js';
import { unreadableFindings, withProblems, type GivenOptions } from '../../rename/render.js';
import { decode, type Decoded } from '../../yaml/encoding.js';
import { fluxProblems, stalePatches, type Recompile } from './checks.js';
import { chartRenderer, compile, type ChartRenderer } from './compile.js';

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

function readText(files: Files, file: string): Decoded {
  try {
    return decode(files.read(file));
  } catch (error) {
    throw error instanceof InputError ? new InputError(error.code, `${file}: ${error.message}`) : error;
  }
}

function readManifests(
  files: Files,
  file: string,
): {
  source: Decoded;
  stream: Stream;
  resources: Resource[];
  unreadable: Finding[];
} {
  const source = readText(files, file);
  const stream = Stream.of(source.text);
  const resources = stream.mentioning(['HelmRelease', 'ConfigMap', 'Secret']);
  for (const resource of resources) resource.source = file;
  return {
    source,
    stream,
    resources,
    unreadable: unreadableFindings(stream).map((finding) => ({ ...finding, source: file })),
  };
}

export async function flux(
  { file, name, valuesFrom, source, controllerHelm, options: given, mode }: FluxRequest,
  ports: { helm: Helm; kustomize: Kustomize; files: Files },
): Promise<FluxResult> {
  const { files, kustomize } = ports;
  const own = readManifests(files, file);
  const inputs = [own, ...valuesFrom.map((each) => readManifests(files, each))];
  const unreadable = inputs.flatMap((input) => input.unreadable);
  if (unreadable.length > 0) return { ok: false, findings: unreadable };

  const release = findRelease(own.stream, file, name);
  const options = { ...given, namespace: release.targetNamespace ?? given.namespace };
  const reconciliation = { release, controllerHelm, options };
  const objects = inputs.flatMap(({ resources }) => resources);
  const sources = valuesSources(release.resource, objects, 'rendered' in source);
  const render: ChartRenderer =
    'chart' in source
      ? await chartRenderer(source.chart, source.helmArgs, reconciliation, ports)
      : () => Promise.resolve({ printed: readText(files, source.rendered).text });
  const recompile: Recompile = async (values) => compile(await render(values), reconciliation, kustomize);
  const { view, outcome, entry } = await recompile(sources);
  if (!entry || !outcome.renaming) return { ok: false, findings: outcome.report.findings };

  const generated = { release, sources, view, entry, renaming: outcome.renaming };
  const { ok, findings } = withProblems(outcome, [
    ...(await fluxProblems(generated, 'chart' in source ? recompile : undefined)),
    ...(mode === 'check' ? stalePatches(generated) : []),
  ]).report;
  if (!ok || mode === 'check') return { ok, findings };

  const text = release.withEntry(entry.value);
  if (mode === 'print') return { ok, findings, output: own.source.encode(text) };
  if (text !== own.source.text) files.replace(file, own.source.encode(text));
  return { ok, findings };
}
