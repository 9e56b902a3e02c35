import { isControlPlane } from '../../capi/kinds.js';
import type { Pin } from '../../config/pins.js';
import { withPins } from '../../config/write-pins.js';
import { UsageError } from '../../lib/errors.js';
import type { Finding } from '../../lib/findings/finding.js';
import { label } from '../../lib/format.js';
import { ANNOTATION, MANAGED_LABEL, type Resource } from '../../lib/kube/resource.js';
import { decode } from '../../lib/yaml/encoding.js';
import { losesMachines } from '../../release/fail-on.js';
import { requireClusterApiObject } from '../../release/live.js';
import { upgradingHelm } from '../../release/newline.js';
import { planRelease } from '../../release/plan.js';
import { readReleaseState } from '../../release/read-state.js';
import type { HelmQuirks } from '../../render/helm-versions.js';
import { runRender, type GivenOptions, type Input } from '../../render/render.js';
import type { Files } from '../../system/files.js';
import type { Cluster } from '../../system/kubectl/cluster.js';
import type { System } from '../../system/system.js';
import type { AdoptResult } from './text.js';
import { explainAdoptions } from './verdicts.js';

export interface AdoptRequest {
  input: Input;
  options: GivenOptions;
  /** The config file that gets the pins. */
  file: string;
  /** Of the Helm that will run the next upgrade. */
  helmVersion: string | undefined;
  /** False only says what would be done. */
  applies: boolean;
}

/** Helm reads "keep" from the live object on an upgrade, and prune looks for the label. */
export function markAsManaged(cluster: Cluster, templates: readonly Resource[], keep: boolean): Promise<void> {
  const metadata = {
    labels: { [MANAGED_LABEL]: 'true' },
    ...(keep && { annotations: { [ANNOTATION.resourcePolicy]: 'keep' } }),
  };
  return cluster.patch(templates, { metadata }, 'marking the live templates');
}

/** The config file with these pins; undefined when it has them already. */
function configWith(pins: readonly Pin[], file: string, files: Files): string | Buffer | undefined {
  const config = decode(files.exists(file) ? files.read(file) : '');
  const text = pins.length > 0 ? withPins(config.text, pins) : config.text;
  return text !== config.text || !files.exists(file) ? config.encode(text) : undefined;
}

/** Under a Helm that drops that newline, turning the post-renderer on would replace the control plane. */
function replacesControlPlane({ code, resource }: Finding, helm: HelmQuirks): boolean {
  return helm.dropsFinalNewline && code === 'helm-final-newline' && isControlPlane({ kind: resource?.kind ?? '' });
}

export async function adopt(
  { input, options: given, file, helmVersion, applies }: AdoptRequest,
  system: Pick<System, 'clock' | 'files' | 'helm'> & { cluster: Cluster },
): Promise<AdoptResult> {
  const { cluster, clock, files } = system;
  const options = { ...given, namespace: cluster.namespace };
  const { renaming, report } = runRender(input, { ...options, pins: [] });
  const helm = await upgradingHelm(helmVersion, system.helm);
  const findings = report.findings.map((finding): Finding =>
    replacesControlPlane(finding, helm) ? { ...finding, severity: 'error' } : finding,
  );
  const refused = { context: cluster.context, ok: false, applied: false, templates: [], pools: [], findings };
  if (!renaming || !report.ok || findings.some(({ severity }) => severity === 'error')) return refused;

  requireClusterApiObject(renaming);
  const state = await readReleaseState(cluster, { release: undefined, render: renaming, options });
  const postRenderer = { type: 'bare', helm, getsPins: true } as const;
  const plan = planRelease(state, { stream: decode(input).text, options, postRenderer, now: clock.now() });
  const adoptions = explainAdoptions(renaming, plan, state);
  const templates = adoptions.map(({ adoption }) => adoption);
  if (templates.length > 0 && templates.every(({ verdict }) => verdict === 'absent')) {
    const names = templates.slice(0, 3).map(label).join(', ');
    throw new UsageError(`none of the rendered templates is live (${names}); check the release's name and -n`);
  }

  const config = configWith(
    templates.flatMap(({ pin }) => pin ?? []),
    file,
    files,
  );
  if (applies) {
    // A file that cannot be written must show before anything is marked.
    if (config !== undefined) files.checkReplaceable(file);
    await markAsManaged(
      cluster,
      adoptions.flatMap(({ live }) => live ?? []),
      renaming.options.keep,
    );
    if (config !== undefined) files.replace(file, config);
  }
  const pools = plan.diff.pools.filter((pool) => pool.status === 'rolls' || losesMachines(pool));
  const ok = pools.length === 0 && templates.every(({ verdict }) => verdict !== 'differs');
  return { ...refused, ok, applied: applies, templates, pools };
}
