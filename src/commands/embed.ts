import { join, sep } from 'node:path';
import { UsageError } from '../base/errors.js';
import { chartName, withSubchartsUnpacked, type ChartFiles } from '../embed/chart.js';
import { embedIn } from '../embed/embed.js';
import { templatesInHeredocs } from '../embed/heredocs.js';
import {
  checkKinds,
  differingKeys,
  readSettings,
  SETTINGS_FILE,
  settingsFrom,
  type Settings,
} from '../embed/settings.js';
import type { Finding } from '../findings/finding.js';
import type { Charts } from '../ports/charts.js';
import type { Helm } from '../ports/programs.js';
import type { Files } from '../ports/system.js';

export interface EmbedRequest {
  /** A folder, an archive or a reference. */
  chart: string;
  /** For `helm pull` of a reference. */
  helmArgs: readonly string[];
  /** An archive if it ends in `.tgz`, else a folder. */
  output: string;
  options: Partial<Settings>;
}

interface Ports {
  helm: Pick<Helm, 'archive'>;
  charts: Charts;
  files: Files;
}

/** Dropping one of these renames a template, or deletes one that is in use. Dropping another only fails a render. */
const MACHINES_DEPEND_ON: readonly (keyof Settings)[] = ['kinds', 'hashLength', 'pins', 'lookup', 'keep', 'argocd'];

const isArchive = (path: string): boolean => path.endsWith('.tgz');

async function load({ chart, helmArgs }: EmbedRequest, { helm, charts, files }: Ports): Promise<ChartFiles> {
  if (!files.exists(chart)) {
    if (/^[./]/.test(chart)) throw new UsageError(`cannot read ${chart}: no such file or directory`);
    return charts.unpack(await helm.archive('pull', chart, helmArgs), chart);
  }
  if (helmArgs.length > 0) throw new UsageError(`${chart} is on disk; --version and Helm's flags are for a reference`);
  if (!charts.isFolder(chart)) return charts.unpack(files.read(chart), chart);
  // Only Helm knows which files of a folder are the chart. It writes Chart.yaml anew, without the comments.
  const packed = charts.unpack(await helm.archive('package', chart, []), chart);
  return new Map([...packed, ['Chart.yaml', files.read(join(chart, 'Chart.yaml'))]]);
}

/** The settings of the earlier output that is about to be replaced. Nothing else is ever replaced. */
function settingsAt(output: string, { charts, files }: Ports): Settings | undefined {
  if (!files.exists(output)) return undefined;
  let stored: Buffer | undefined;
  if (charts.isFolder(output)) {
    const names = files.list(output);
    if (names.length === 0) return undefined;
    if (names.includes('.git')) throw new UsageError(`${output} is a repository; write to a folder inside it`);
    if (files.exists(join(output, SETTINGS_FILE))) stored = files.read(join(output, SETTINGS_FILE));
  } else if (isArchive(output)) {
    stored = charts.unpack(files.read(output), output).get(SETTINGS_FILE);
  }
  if (!stored) throw new UsageError(`${output} exists, and embed did not write it; choose another --output`);
  return readSettings(stored, output);
}

/** Writes the chart with the renaming built in, unless there are findings. */
export async function embed(request: EmbedRequest, ports: Ports): Promise<{ name: string; findings: Finding[] }> {
  const { chart, output, options } = request;
  const { charts, files } = ports;
  const [source, target] = [charts.realPath(chart), charts.realPath(output)];
  if (files.exists(chart) && (target.startsWith(source + sep) || source.startsWith(target + sep)))
    throw new UsageError(`${output} and ${chart} lie one inside the other; choose another --output`);
  const replaced = settingsAt(output, ports);

  const original = withSubchartsUnpacked(await load(request, ports), (...args) => charts.unpack(...args));
  const name = chartName(original);
  const stored = original.get(SETTINGS_FILE);
  const inherited = stored ? readSettings(stored, chart) : {};
  const settings = settingsFrom(inherited, options);
  checkKinds(settings);
  const forgotten = (replaced ? differingKeys(replaced, settings) : []).filter(
    (key) => MACHINES_DEPEND_ON.includes(key) && !(key in options),
  );
  if (forgotten.length > 0)
    throw new UsageError(
      `${output} was embedded with options that are not given now (${forgotten.join(', ')}), and machines depend on them. ` +
        'Pass them again, or delete it first.',
    );

  const findings = templatesInHeredocs(original, settings);
  if (findings.length > 0) return { name, findings };
  const result = embedIn(original, settings);
  if (isArchive(output)) await charts.writeArchive(output, name, result);
  else charts.writeFolder(output, result);
  return { name, findings };
}
