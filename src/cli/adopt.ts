import { existsSync } from 'node:fs';
import { adoptionsOf, threatensControlPlane, withPins, type Adoption } from '../pools/adopt.js';
import { compareWithLive } from '../pools/plan/compare.js';
import { UsageError } from '../base/errors.js';
import type { Finding } from '../findings/finding.js';
import type { Pin } from '../options/pins.js';
import type { PoolDiff } from '../rename/results.js';
import { ANNOTATION, MANAGED_LABEL, type Resource } from '../kube/resource.js';
import { plural } from '../base/text.js';
import { findReferences } from '../kube/references.js';
import { formatCause, formatPools } from '../report/diff.js';
import { formatJson } from '../report/json.js';
import { formatFindings, label, oneLine, paragraphs } from '../report/text.js';
import { runRender } from '../rename/render.js';
import { decode } from '../yaml/encoding.js';
import type { Cluster } from '../adapters/kubectl.js';
import { EXIT, type Command } from './command.js';
import { CLUSTER_FLAGS } from './connect.js';
import type { Arguments } from './flags.js';
import { print, readInput, replaceFile } from './io.js';
import { fetchLive, openRender } from '../commands/live.js';
import { OPTION_FLAGS, optionsFrom } from './options.js';
import { chosenFormat, formatFlag, stdoutPaint } from './output.js';

const FORMATS = ['text', 'json'] as const;

interface Result {
  context: string;
  /** The next upgrade with this config replaces no machine. */
  ok: boolean;
  applied: boolean;
  templates: Adoption[];
  /** The pools that would roll all the same. */
  pools: PoolDiff[];
  findings: Finding[];
}

const VERDICTS = {
  pinned: 'keeps its name until its spec changes',
  differs: 'is not what the chart renders, so it gets no pin',
  absent: 'does not exist under this name',
  hashed: 'has its hashed name already',
};

/** Helm reads "keep" from the live object on an upgrade, and prune looks for the label. */
async function mark(cluster: Cluster, templates: readonly Resource[], keep: boolean): Promise<void> {
  if (templates.length === 0) return;
  const marks = {
    labels: { [MANAGED_LABEL]: 'true' },
    ...(keep && { annotations: { [ANNOTATION.resourcePolicy]: 'keep' } }),
  };
  const items = templates.map(({ kind, namespace, name, value }) => ({
    apiVersion: value.apiVersion,
    kind,
    metadata: { namespace, name },
  }));
  // Never an apply: that takes over the fields of a client-side "kubectl apply", and so erases the spec.
  const patch = JSON.stringify({ metadata: marks });
  const args = ['patch', '--type=merge', `--patch=${patch}`, '--field-manager=talos-hash', '--filename=-'];
  await cluster.kubectl(args, 'marking the live templates', JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
}

function writePins(file: string, pins: readonly Pin[]): void {
  const config = decode(existsSync(file) ? readInput(file) : '');
  const text = pins.length > 0 ? withPins(config.text, pins) : config.text;
  if (text !== config.text || !existsSync(file)) replaceFile(file, config.encode(text));
}

async function adopt(args: Arguments, file: string): Promise<Result> {
  const { input, cluster, options } = await openRender(args, optionsFrom(args, existsSync(file) ? file : null));
  const { renaming, report } = runRender(input, { ...options, pins: [] });
  const findings = report.findings.map((finding): Finding =>
    threatensControlPlane(finding) ? { ...finding, severity: 'error' } : finding,
  );
  const result = { context: cluster.context, ok: false, applied: false, templates: [], pools: [], findings };
  if (!renaming || !report.ok || findings.some(threatensControlPlane)) return result;

  const live = await fetchLive(cluster, renaming);
  const references = live.filter(({ kind }) => kind !== 'MachineSet').flatMap((resource) => findReferences(resource));
  const named = new Set(references.map(({ kind, namespace, name }) => `${kind}/${namespace}/${name}`));
  const adoptions = adoptionsOf(renaming, live, ({ kind, namespace, name }) =>
    named.has(`${kind}/${namespace}/${name}`),
  );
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
  const applied = args.has('yes');
  if (applied) {
    await mark(
      cluster,
      adoptions.flatMap((each) => each.live ?? []),
      renaming.options.keep,
    );
    writePins(file, pins);
  }
  return {
    ...result,
    ok: pools.length === 0 && templates.every(({ verdict }) => verdict !== 'differs'),
    applied,
    templates,
    pools,
  };
}

async function formatText({ ok, applied, templates, pools, findings }: Result, file: string): Promise<string> {
  const paint = await stdoutPaint();
  if (!ok && templates.length + pools.length === 0)
    return paragraphs(formatFindings(findings, paint), 'Nothing was adopted.\n');
  const lines = templates.flatMap((template) => [
    `${template.verdict.padEnd(9)}  ${label(template)} ${VERDICTS[template.verdict]}\n`,
    ...template.causes.map((cause) => `    ${oneLine(formatCause(cause))}\n`),
  ]);
  const count = (...verdicts: string[]): number => templates.filter(({ verdict }) => verdicts.includes(verdict)).length;
  const [pins, marks] = [
    `${plural(count('pinned'), 'pin')} to ${oneLine(file)}`,
    `${plural(count('pinned', 'differs'), 'live template')} as kept and managed`,
  ];
  return paragraphs(
    lines.join(''),
    pools.length > 0 ? `The next upgrade would still replace machines:\n${formatPools(pools, paint)}` : '',
    formatFindings(findings, paint),
    applied
      ? `Wrote ${pins}, and marked ${marks}. Give the post-renderer that file with --config from now on.\n`
      : `With --yes, this would write ${pins}, and mark ${marks}.\n`,
  );
}

export const command: Command = {
  usage: 'talos-hash adopt [FILE] --config FILE [--yes]',
  flags: {
    yes: { help: 'act; without it, only show what would be done' },
    format: formatFlag(FORMATS),
    ...OPTION_FLAGS,
    config: { value: 'FILE', help: 'the config file that gets the pins; it is made if it is missing' },
    ...CLUSTER_FLAGS,
  },
  async run(args) {
    const format = chosenFormat(args, FORMATS);
    const file = args.last('config');
    if (file === undefined || file === '-') throw new UsageError('adopt needs --config FILE, to write its pins to');
    const result = await adopt(args, file);
    print(format === 'json' ? formatJson(result) : await formatText(result, file));
    return result.ok ? EXIT.fine : EXIT.findings;
  },
};
