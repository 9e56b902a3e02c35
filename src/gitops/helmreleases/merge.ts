import { fails, type Finding } from '../../lib/findings/finding.js';
import { describe } from '../../lib/kube/identity.js';
import type { Resource } from '../../lib/kube/resource.js';
import { sumOf } from '../../capi/machines.js';
import type { GivenOptions } from '../../render/render.js';
import type { Diff } from '../../release/results.js';

/** Marks findings with their HelmRelease. It drops line numbers, which refer to a stream that the user never sees. */
export function attributeTo(findings: readonly Finding[], helmRelease: Resource): Finding[] {
  return findings.map((finding) => ({ ...finding, line: null, run: describe(helmRelease) }));
}

/** One HelmRelease's diff, with findings about the HelmRelease itself. */
export function helmReleaseDiff(
  helmRelease: Resource,
  diff: Diff,
  own: readonly Finding[],
  { strict = false }: GivenOptions,
): Diff {
  const run = describe(helmRelease);
  return {
    ...diff,
    ok: diff.ok && !fails(own, { strict }),
    pools: diff.pools.map((pool) => ({ ...pool, run })),
    findings: [...own, ...attributeTo(diff.findings, helmRelease)],
  };
}

export function mergeDiffs(diffs: readonly Diff[]): Diff {
  const uncompared = diffs.reduce(
    (sum, { uncompared, pools, machinesLost }) =>
      sum + (uncompared ?? Number(pools.length === 0 && machinesLost === null)),
    0,
  );
  return {
    ok: diffs.every(({ ok }) => ok),
    rolls: diffs.some(({ rolls }) => rolls),
    machinesLost: sumOf(diffs.map(({ machinesLost }) => machinesLost)),
    ...(uncompared > 0 && { uncompared }),
    pools: diffs.flatMap(({ pools }) => pools),
    findings: diffs.flatMap(({ findings }) => findings),
  };
}
