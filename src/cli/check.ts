import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { UsageError } from '../base/errors.js';
import type { Finding } from '../findings/finding.js';
import type { Report } from '../rename/results.js';
import { formatCheck, formatGithub, type FileLine } from '../report/check.js';
import { formatJson } from '../report/json.js';
import { checkChartRun, mergeRuns } from '../commands/check/check.js';
import { runRender, withProblems, type GivenOptions, type Outcome } from '../rename/render.js';
import { helmTemplate, helmVersion } from '../adapters/helm.js';
import { talosctlValidator, type Validator } from '../commands/check/talosctl.js';
import { EXIT, type Command } from './command.js';
import type { Arguments } from './flags.js';
import { attempt, print, readStreams } from './io.js';
import { AS_IS_FLAG, OPTION_FLAGS, optionsFrom } from './options.js';
import { chosenFormat, formatFlag, stdoutPaint } from './output.js';

const FORMATS = ['text', 'json', 'github'] as const;

/** 26 hours apart, so that even a date differs between the two renders. */
const TIME_ZONES = ['Etc/GMT+12', 'Etc/GMT-14'] as const;

interface Run {
  run: string | undefined;
  outcome: Outcome;
}

function ciValuesFiles(chart: string): string[] {
  const folder = join(chart, 'ci');
  const names = existsSync(folder) ? attempt(`list ${folder}`, () => readdirSync(folder)) : [];
  return names
    .filter((name) => name.endsWith('-values.yaml'))
    .sort()
    .map((name) => join(folder, name));
}

function namespaceIn(helmArgs: string[]): string | undefined {
  const { namespace } = parseArgs({
    args: helmArgs,
    options: { namespace: { type: 'string', short: 'n' } },
    strict: false,
  }).values;
  return typeof namespace === 'string' ? namespace : undefined;
}

async function checkChart(chart: string, args: Arguments, given: GivenOptions): Promise<Run[]> {
  if (args.operands.length > 0) throw new UsageError('give either --chart or files, not both');
  const options = { ...given, namespace: namespaceIn(args.passedOn) ?? given.namespace };
  const files = args.has('values') ? args.all('values') : ciValuesFiles(chart);
  const runs = files.length > 0 ? files : [undefined];
  const renderAll = async (TZ: string): Promise<string[]> => {
    const streams: string[] = [];
    const common = { chart, release: args.last('release'), namespace: options.namespace, args: args.passedOn };
    for (const values of runs) streams.push(await helmTemplate({ ...common, values }, { env: { TZ } }));
    return streams;
  };

  const helm3 = (await helmVersion()).startsWith('v3.');
  const first = await renderAll(TIME_ZONES[0]);
  // A timestamp in seconds has to move on too.
  await sleep(1001 - (Date.now() % 1000));
  const second = await renderAll(TIME_ZONES[1]);
  return runs.map((run, index) => ({
    run,
    outcome: checkChartRun({ first: first[index] ?? '', second: second[index] ?? '', helm3 }, options),
  }));
}

async function checkFiles(args: Arguments, options: GivenOptions): Promise<Run[]> {
  if (args.has('values') || args.has('release') || args.passedOn.length > 0) {
    throw new UsageError('--values, --release and arguments after -- need --chart');
  }
  const files = args.operands.length > 0 ? args.operands : ['-'];
  const streams = await readStreams(files);
  return streams.map((stream, index) => ({
    run: files[index] === '-' ? undefined : files[index],
    outcome: runRender(stream, options),
  }));
}

async function validatorFor(args: Arguments): Promise<Validator | undefined> {
  const mode = args.last('talos-mode');
  if (mode !== undefined && !args.has('talosctl')) throw new UsageError('--talos-mode needs --talosctl');
  if (mode !== undefined && mode !== 'metal' && mode !== 'cloud')
    throw new UsageError('--talos-mode must be metal or cloud');
  return args.has('talosctl') ? talosctlValidator(mode) : undefined;
}

async function reportOf(runs: readonly Run[], validate: Validator | undefined): Promise<Report> {
  const reports = [];
  for (const { run, outcome } of runs) {
    const problems = validate && outcome.renaming ? await validate(outcome.renaming) : [];
    reports.push({ run, report: withProblems(outcome, problems).report });
  }
  return mergeRuns(reports);
}

/** A stream line says nothing about the chart file, so only a stream file gets one. */
function locate({ run, source, line }: Finding, chart: string | undefined): FileLine {
  if (chart === undefined && run !== undefined) return { file: run, line: line ?? undefined };
  if (source === null) return {};
  return { file: chart === undefined ? source : join(chart, source.slice(source.indexOf('/') + 1)) };
}

export const command: Command = {
  usage: 'talos-hash check [FILE…]\n       talos-hash check --chart DIR [--values FILE]… [-- HELM ARGUMENTS]',
  flags: {
    chart: { value: 'DIR', help: 'render this chart with helm template, twice' },
    values: { value: 'FILE', help: 'one run for each; repeatable (default: each ci/*-values.yaml)' },
    release: { value: 'NAME', help: 'the release name to render with' },
    ...AS_IS_FLAG,
    talosctl: { help: 'also run talosctl validate on each machine config' },
    'talos-mode': { value: 'metal|cloud', help: 'its mode (default: metal on Sidero, else cloud)' },
    format: formatFlag(FORMATS),
    ...OPTION_FLAGS,
  },
  passesOn: true,
  async run(args) {
    const format = chosenFormat(args, FORMATS);
    const options = optionsFrom(args);
    const chart = args.last('chart');
    const validate = await validatorFor(args);
    const runs = chart === undefined ? await checkFiles(args, options) : await checkChart(chart, args, options);
    const report = await reportOf(runs, validate);
    if (format === 'text') print(formatCheck(report, await stdoutPaint()));
    else print(format === 'json' ? formatJson(report) : formatGithub(report, (finding) => locate(finding, chart)));
    return report.ok ? EXIT.fine : EXIT.findings;
  },
};
