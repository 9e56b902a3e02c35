import type { System } from '../../system/system.js';
import { runRender, withProblems, type GivenOptions, type Input } from '../../render/render.js';
import type { Report } from '../../render/results.js';
import { checkChart, type ChartSource } from './chart.js';
import { withStreamChecks } from './stream.js';
import { talosctlValidator } from './talosctl.js';

/** What to check: a chart to render, or streams that are already rendered. */
export interface CheckRequest {
  source: ChartSource | { streams: readonly { file: string | undefined; input: Input }[] };
  options: GivenOptions;
  /** Also ask talosctl, in this mode or in the one that fits each machine. */
  validation: { mode: string | undefined } | undefined;
}

/** One report, in which each finding and template says which run it came from. */
function mergeRuns(runs: readonly { run: string | undefined; report: Report }[]): Report {
  return {
    ok: runs.every(({ report }) => report.ok),
    findings: runs.flatMap(({ run, report }) => report.findings.map((finding) => ({ ...finding, run }))),
    templates: runs.flatMap(({ run, report }) => report.templates.map((template) => ({ ...template, run }))),
  };
}

export async function check({ source, options, validation }: CheckRequest, system: System): Promise<Report> {
  const validate = validation && (await talosctlValidator(system.talosctl, validation.mode));
  const runs =
    'chart' in source
      ? await checkChart(source, options, system)
      : source.streams.map(({ file, input }) => ({
          run: file,
          outcome: withStreamChecks(runRender(input, options), input),
        }));
  const reports = [];
  for (const { run, outcome } of runs) {
    const problems = validate && outcome.renaming ? await validate(outcome.renaming) : [];
    reports.push({ run, report: withProblems(outcome, problems).report });
  }
  return mergeRuns(reports);
}
