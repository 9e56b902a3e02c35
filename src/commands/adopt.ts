import { UsageError } from '../base/errors.js';
import type { Finding } from '../findings/finding.js';
import { keyInAnyGroup } from '../kube/identity.js';
import { findReferences } from '../kube/references.js';
import { ANNOTATION, MANAGED_LABEL, type Resource } from '../kube/resource.js';
import type { Pin } from '../options/pins.js';
import { adoptionsOf, threatensControlPlane, withPins } from '../pools/adopt.js';
import { compareWithLive } from '../pools/plan/compare.js';
import type { Cluster } from '../ports/cluster.js';
import type { Files } from '../ports/system.js';
import { runRender, type GivenOptions, type Input } from '../rename/render.js';
import type { AdoptResult } from '../report/adopt.js';
import { label } from '../report/text.js';
import { decode } from '../yaml/encoding.js';
import { fetchLive } from './live.js';

export interface AdoptRequest {
  input: Input;
  options: GivenOptions;
  /** The config file that gets the pins. */
  file: string;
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

function writePins(files: Files, file: string, pins: readonly Pin[]): void {
  const config = decode(files.exists(file) ? files.read(file) : '');
  const text = pins.length > 0 ? withPins(config.text, pins) : config.text;
  if (text !== config.text || !files.exists(file)) files.replace(file, config.encode(text));
}

export async function adopt(
  { input, options: given, file, applies }: AdoptRequest,
  { cluster, files }: { cluster: Cluster; files: Files },
): Promise<AdoptResult> {
  const options = { ...given, namespace: cluster.namespace };
  const { renaming, report } = runRender(input, { ...options, pins: [] });
  const findings = report.findings.map((finding): Finding =>
    threatensControlPlane(finding) ? { ...finding, severity: 'error' } : finding,
  );
  const result = { context: cluster.context, ok: false, applied: false, templates: [], pools: [], findings };
  if (!renaming || !report.ok || findings.some(threatensControlPlane)) return result;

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
  const pools = compareWithLive({ renaming: pinned, carried: [], capacities: new Map() }, live).pools.filter(
    ({ status }) => status === 'rolls',
  );
  if (applies) {
    await markAsOurs(
      cluster,
      adoptions.flatMap((each) => each.live ?? []),
      renaming.options.keep,
    );
    writePins(files, file, pins);
  }
  return {
    ...result,
    ok: pools.length === 0 && templates.every(({ verdict }) => verdict !== 'differs'),
    applied: applies,
    templates,
    pools,
  };
}
