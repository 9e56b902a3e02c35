import { UsageError } from '../../lib/errors.js';
import type { Finding } from '../../lib/findings/finding.js';
import { keyInAnyGroup } from '../../lib/kube/identity.js';
import { findReferences } from '../../lib/kube/references.js';
import { ANNOTATION, MANAGED_LABEL, type Resource } from '../../lib/kube/resource.js';
import type { Pin } from '../../config/pins.js';
import { withPins } from '../../config/write-pins.js';
import { adoptionsOf, threatensControlPlane } from './verdicts.js';
import { losesMachines } from '../../release/fail-on.js';
import { compareWithLive } from '../../release/compare-live.js';
import type { Cluster } from '../../system/kubectl/cluster.js';
import type { Helm } from '../../system/helm/helm.js';
import type { Clock } from '../../system/clock.js';
import type { Files } from '../../system/files.js';
import { runRender, type GivenOptions, type Input } from '../../render/render.js';
import type { AdoptResult } from './text.js';
import { withNotesInWords } from '../../release/report/notes.js';
import { label } from '../../lib/format.js';
import { decode } from '../../lib/yaml/encoding.js';
import { fetchLive } from '../../release/live.js';
import { upgradingHelm } from '../../release/newline.js';
import { deployedObjects } from '../plan/plan.js';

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
export function markAsOurs(cluster: Cluster, templates: readonly Resource[], keep: boolean): Promise<void> {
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

export async function adopt(
  { input, options: given, file, helmVersion, applies }: AdoptRequest,
  { cluster, clock, files, helm }: { cluster: Cluster; clock: Clock; files: Files; helm: Helm },
): Promise<AdoptResult> {
  const options = { ...given, namespace: cluster.namespace };
  const { renaming, report } = runRender(input, { ...options, pins: [] });
  const isThreatened =
    report.findings.some(threatensControlPlane) && (await upgradingHelm(helmVersion, helm)).dropsFinalNewline;
  const findings = report.findings.map((finding): Finding =>
    isThreatened && threatensControlPlane(finding) ? { ...finding, severity: 'error' } : finding,
  );
  const result = { context: cluster.context, ok: false, applied: false, templates: [], pools: [], findings };
  if (!renaming || !report.ok || isThreatened) return result;

  const live = await fetchLive(cluster, renaming);
  const references = live.filter(({ kind }) => kind !== 'MachineSet').flatMap((resource) => findReferences(resource));
  const named = new Set(references.map(keyInAnyGroup));
  const adoptions = adoptionsOf(renaming, live, (template) => named.has(keyInAnyGroup(template)));
  const templates = adoptions.map(({ adoption }) => adoption);
  if (templates.length > 0 && templates.every(({ verdict }) => verdict === 'absent')) {
    const names = templates.slice(0, 3).map(label).join(', ');
    throw new UsageError(`none of the rendered templates is live (${names}); check the release's name and -n`);
  }
  const pins = templates.flatMap(({ pin }) => pin ?? []);

  const pinned = runRender(input, { ...options, pins: [...pins, ...(options.pins ?? [])] }).renaming ?? renaming;
  const upgrade = { renaming: pinned, now: clock.now(), deployed: await deployedObjects(cluster, { renaming }, live) };
  const pools = compareWithLive(upgrade, live)
    .pools.filter((pool) => pool.status === 'rolls' || losesMachines(pool))
    .map(withNotesInWords);
  const config = configWith(pins, file, files);
  if (config !== undefined && applies) files.checkReplaceable(file);
  if (applies) {
    await markAsOurs(
      cluster,
      adoptions.flatMap((each) => each.live ?? []),
      renaming.options.keep,
    );
    if (config !== undefined) files.replace(file, config);
  }
  return {
    ...result,
    ok: pools.length === 0 && templates.every(({ verdict }) => verdict !== 'differs'),
    applied: applies,
    templates,
    pools,
  };
}
