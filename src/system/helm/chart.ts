import { InputError, UsageError } from '../../lib/errors.js';
import { stringAt } from '../../lib/json.js';
import { decode } from '../../lib/yaml/encoding.js';
import { readValues } from '../../lib/yaml/values.js';

/** A chart in memory: its files by their path in the chart, such as `templates/pool.yaml`. */
export type ChartFiles = ReadonlyMap<string, Buffer>;

/** Helm ignores whatever in charts/ starts with a dot or an underscore. */
const SUBCHARTS = String.raw`(?:charts/[^_./][^/]*/)*`;
const CHART_FILE = new RegExp(String.raw`^(${SUBCHARTS})Chart\.yaml$`);
const SUBCHART_ARCHIVE = new RegExp(String.raw`^(${SUBCHARTS}charts/[^_./][^/]*)\.tgz$`);

/** The folder of the chart, which is "", and of each subchart, such as "charts/pools/". */
export function chartFolders(files: ChartFiles): string[] {
  return [...files.keys()].flatMap((path) => CHART_FILE.exec(path)?.[1] ?? []).sort();
}

export function filesUnder(files: ChartFiles, folder: string): ChartFiles {
  return new Map(
    [...files].flatMap(([path, content]) => (path.startsWith(folder) ? [[path.slice(folder.length), content]] : [])),
  );
}

/** The chart with each subchart as a folder. */
export function withSubchartsUnpacked(
  files: ChartFiles,
  unpack: (archive: Buffer, name: string) => ChartFiles,
): ChartFiles {
  const result = new Map<string, Buffer>();
  for (const [path, content] of files) {
    const folder = SUBCHART_ARCHIVE.exec(path)?.[1];
    if (folder === undefined) {
      result.set(path, content);
      continue;
    }
    if (files.has(`${folder}/Chart.yaml`)) throw new UsageError(`the chart holds both ${folder} and ${path}`);
    for (const [inner, bytes] of withSubchartsUnpacked(unpack(content, path), unpack))
      result.set(`${folder}/${inner}`, bytes);
  }
  return result;
}

export function chartName(files: ChartFiles): string {
  const content = files.get('Chart.yaml');
  if (!content) throw new UsageError('the archive holds no Chart.yaml');
  try {
    const [metadata] = readValues(decode(content).text);
    const name = stringAt(metadata, 'name') ?? '';
    if (!/^\w[^/\\]*$/.test(name)) throw new UsageError('Chart.yaml needs a name with no slash in it');
    if (stringAt(metadata, 'type') === 'library')
      throw new UsageError(`${name} is a library chart, and renders nothing`);
    return name;
  } catch (error) {
    throw error instanceof InputError ? new UsageError(`Chart.yaml: ${error.message}`) : error;
  }
}
