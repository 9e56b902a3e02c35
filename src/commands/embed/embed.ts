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

/** Forgetting one of these only fails a render. Forgetting any other may rename a template, or delete one in use. */
const SAFE_TO_FORGET: readonly (keyof Settings)[] = ['external', 'ignore'];

const isArchive = (path: string): boolean => path.endsWith('.tgz');

/** Undefined if there is nothing to replace. It refuses to replace anything that `embed` did not write. */
function settingsOfEarlierOutput(output: string, { charts, files }: System): Settings | undefined {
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
  const replaced = settingsOfEarlierOutput(output, system);

  const original = withSubchartsUnpacked(await loadChart(chart, request.helmArgs, system), (...args) =>
    charts.unpack(...args),
  );
  const name = chartName(original);
  const stored = original.get(SETTINGS_FILE);
  const inherited = stored ? readSettings(stored, chart) : {};
  const settings = settingsFrom(inherited, options);
  checkKinds(settings);
  const forgotten = (replaced ? differingKeys(replaced, settings) : []).filter(
    (key) => !SAFE_TO_FORGET.includes(key) && !(key in options),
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
