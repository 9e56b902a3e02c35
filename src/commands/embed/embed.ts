import { join, sep } from 'node:path';
import { UsageError } from '../../lib/errors.js';
import { chartName, withSubchartsUnpacked } from '../../system/helm/chart.js';
import { embedIn } from '../../gitops/embed/embed.js';
import { templatesInHeredocs } from '../../gitops/embed/heredocs.js';
import {
  checkKinds,
  differingKeys,
  readSettings,
  SETTINGS_FILE,
  settingsFrom,
  type Settings,
} from '../../gitops/embed/settings.js';
import type { Finding } from '../../lib/findings/finding.js';
import { loadChart } from '../../system/helm/load-chart.js';
import type { System } from '../../system/system.js';

export interface EmbedRequest {
  /** A folder, an archive or a reference. */
  chart: string;
  /** For `helm pull` of a reference. */
  helmArgs: readonly string[];
  /** An archive if it ends in `.tgz`, else a folder. */
  output: string;
  options: Partial<Settings>;
}

/** Dropping one of these renames a template, or deletes one that is in use. Dropping another only fails a render. */
const MACHINES_DEPEND_ON: readonly (keyof Settings)[] = ['kinds', 'hashLength', 'pins', 'lookup', 'keep', 'argocd'];

const isArchive = (path: string): boolean => path.endsWith('.tgz');

/** The settings of the earlier output that is about to be replaced. Nothing else is ever replaced. */
function settingsAt(output: string, { charts, files }: System): Settings | undefined {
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
export async function embed(request: EmbedRequest, system: System): Promise<{ name: string; findings: Finding[] }> {
  const { chart, output, options } = request;
  const { charts, files } = system;
  const [source, target] = [charts.realPath(chart), charts.realPath(output)];
  if (files.exists(chart) && (target.startsWith(source + sep) || source.startsWith(target + sep)))
    throw new UsageError(`${output} and ${chart} lie one inside the other; choose another --output`);
  const replaced = settingsAt(output, system);

  const original = withSubchartsUnpacked(await loadChart(chart, request.helmArgs, system), (...args) =>
    charts.unpack(...args),
  );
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
