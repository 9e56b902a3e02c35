import { immutableChanges } from '../pools/history.js';
import { comparePools, renderedPools } from '../pools/diff.js';
import type { Diff } from '../rename/results.js';
import { ANNOTATION, annotationOf } from '../kube/resource.js';
import { runRender, withProblems, type GivenOptions, type Input, type Outcome } from '../rename/render.js';

/** A stream that we rendered was applied as it stands, under whatever options held then. */
function readOld(input: Input, options: GivenOptions): Outcome {
  const outcome = runRender(input, options);
  const isOurs = outcome.renaming?.templates.some(({ resource }) => annotationOf(resource.value, ANNOTATION.digest));
  return isOurs && outcome.renaming?.changes.size ? runRender(input, { ...options, asIs: true }) : outcome;
}

export function runDiff(oldInput: Input, newInput: Input, options: GivenOptions): Diff {
  const [before, after] = [readOld(oldInput, options), runRender(newInput, options)];
  if (!before.renaming || !after.renaming) {
    const unreadable = Object.entries({ OLD: before, NEW: after }).filter(([, { renaming }]) => !renaming);
    const findings = unreadable.flatMap(([run, { report }]) => report.findings.map((finding) => ({ ...finding, run })));
    return { ok: false, rolls: false, pools: [], findings };
  }
  // The old stream's own findings are left out, so that a change which mends them can pass.
  const { ok, findings } = withProblems(after, immutableChanges(before.renaming, after.renaming)).report;
  const pools = comparePools(renderedPools(before.renaming), renderedPools(after.renaming), options);
  return { ok, rolls: pools.some(({ status }) => status === 'rolls'), pools, findings };
}
