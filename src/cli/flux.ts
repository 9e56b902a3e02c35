import { findRelease } from '../flux/release.js';
import { valuesSources } from '../flux/values.js';
import { behaviourOf, DEFAULT_HELM_VERSION } from '../flux/view.js';
import { InputError, UsageError } from '../base/errors.js';
import type { Finding } from '../findings/finding.js';
import type { Resource } from '../kube/resource.js';
import { formatFindings } from '../report/text.js';
import { withProblems } from '../rename/render.js';
import { decode, type Decoded } from '../yaml/encoding.js';
import { Stream } from '../kube/stream.js';
import { EXIT, type Command, type ExitStatus } from './command.js';
import type { Arguments } from './flags.js';
import { fluxProblems, stalePatches, type Recompile } from '../commands/flux/checks.js';
import { chartRenderer, compile } from '../commands/flux/compile.js';
import { print, printError, readInput, replaceFile } from './io.js';
import { OPTION_FLAGS, optionsFrom } from './options.js';

function readText(file: string): Decoded {
  try {
    return decode(readInput(file));
  } catch (error) {
    throw error instanceof InputError ? new InputError(error.code, `${file}: ${error.message}`) : error;
  }
}

function readManifests(file: string): {
  source: Decoded;
  stream: Stream;
  resources: Resource[];
  unreadable: Finding[];
} {
  const source = readText(file);
  const stream = Stream.of(source.text);
  const resources = stream.mentioning(['HelmRelease', 'ConfigMap', 'Secret']);
  for (const resource of resources) resource.source = file;
  return { source, stream, resources, unreadable: stream.unreadable.map((finding) => ({ ...finding, source: file })) };
}

function refusal(findings: readonly Finding[]): ExitStatus {
  printError(formatFindings(findings));
  return EXIT.findings;
}

function checkUsage(args: Arguments): void {
  if (args.operands.length !== 1)
    throw new UsageError('flux takes one HelmRelease file; give --values-from once for each further file');
  if (args.has('chart') === args.has('rendered')) throw new UsageError('give either --chart or --rendered');
  if (args.has('write') && args.has('check')) throw new UsageError('give either --write or --check');
  if (args.has('write') && args.operands[0] === '-') throw new UsageError('--write needs a file');
  if (args.has('rendered') && args.passedOn.length > 0) throw new UsageError('arguments after -- need --chart');
}

async function run(args: Arguments): Promise<ExitStatus> {
  checkUsage(args);
  const [file = '', chart] = [args.operands[0], args.last('chart')];
  const behaviour = behaviourOf(args.last('helm-version') ?? DEFAULT_HELM_VERSION);
  const given = optionsFrom(args);
  const own = readManifests(file);
  const inputs = [own, ...args.all('values-from').map(readManifests)];
  const unreadable = inputs.flatMap((input) => input.unreadable);
  if (unreadable.length > 0) return refusal(unreadable);

  const release = findRelease(own.stream, file, args.last('name'));
  const job = { release, behaviour, options: { ...given, namespace: release.targetNamespace ?? given.namespace } };
  const sources = valuesSources(
    release.resource,
    inputs.flatMap(({ resources }) => resources),
    chart === undefined,
  );
  const renderChart = chart === undefined ? undefined : await chartRenderer(chart, args.passedOn, job);
  const recompile: Recompile | undefined = renderChart && (async (values) => compile(await renderChart(values), job));
  const { view, outcome, entry } = await (recompile?.(sources) ??
    compile({ printed: readText(args.last('rendered') ?? '').text }, job));
  if (!entry || !outcome.renaming) return refusal(outcome.report.findings);

  const result = { release, sources, view, entry, renaming: outcome.renaming };
  const problems = [...(await fluxProblems(result, recompile)), ...(args.has('check') ? stalePatches(result) : [])];
  const { ok, findings } = withProblems(outcome, problems).report;
  if (!ok) return refusal(findings);
  printError(formatFindings(findings));
  if (args.has('check')) return EXIT.fine;

  const text = release.withEntry(entry.value);
  if (!args.has('write')) print(own.source.encode(text));
  else if (text !== own.source.text) replaceFile(file, own.source.encode(text));
  return EXIT.fine;
}

export const command: Command = {
  usage: 'talos-hash flux HELMRELEASE.yaml (--chart CHART | --rendered FILE) [--write | --check] [-- HELM ARGUMENTS]',
  flags: {
    chart: { value: 'CHART', help: 'render this chart as helm-controller would' },
    rendered: { value: 'FILE', help: "take the chart's output from here, for charts that use lookup" },
    'values-from': { value: 'FILE', help: 'ConfigMaps and Secrets that valuesFrom names; repeatable' },
    name: { value: 'NAME', help: 'which HelmRelease, in a file with several' },
    'helm-version': { value: 'X.Y.Z', help: `the Helm inside the controller (default ${DEFAULT_HELM_VERSION})` },
    write: { help: 'edit the file in place instead of printing it' },
    check: { help: 'exit with 1 when the committed patches are out of date' },
    ...OPTION_FLAGS,
  },
  passesOn: true,
  run,
};
