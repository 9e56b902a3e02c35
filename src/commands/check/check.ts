import { withheldHooks } from '../../rename/checks/helm.js';
import { unstableSpecs } from '../../pools/history.js';
import type { Report } from '../../rename/results.js';
import { runRender, withProblems, type GivenOptions, type Input, type Outcome } from '../../rename/render.js';

export interface ChartRun {
  first: Input;
  /** The same chart and values, rendered again. */
  second: Input;
  helm3: boolean;
}

export function checkChartRun({ first, second, helm3 }: ChartRun, options: GivenOptions): Outcome {
  const outcome = runRender(first, options);
  const [renaming, again] = [outcome.renaming, runRender(second, options).renaming];
  if (!renaming) return outcome;
  return withProblems(outcome, [
    ...(again ? unstableSpecs(renaming, again) : []),
    ...(helm3 ? withheldHooks(renaming) : []),
  ]);
}

/** One report, in which each finding and template says which run it came from. */
export function mergeRuns(runs: readonly { run: string | undefined; report: Report }[]): Report {
  return {
    ok: runs.every(({ report }) => report.ok),
    findings: runs.flatMap(({ run, report }) => report.findings.map((finding) => ({ ...finding, run }))),
    templates: runs.flatMap(({ run, report }) => report.templates.map((template) => ({ ...template, run }))),
  };
}
