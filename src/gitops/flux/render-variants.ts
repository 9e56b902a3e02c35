// We make an entry from a first install of the chart as it is on disk. Flux also renders it for upgrades, with later
// revisions, and sometimes with another chart version. The entry's guards have to pass for all of these.
import { stringAt } from '../../lib/json.js';
import type { ChartFiles } from '../../system/helm/chart.js';
import { decode } from '../../lib/yaml/encoding.js';
import { readValues } from '../../lib/yaml/values.js';
import { flowText } from '../../lib/yaml/write.js';
import type { ChartOrigin } from './sources.js';

/** One way in which a later render by Flux differs from ours, such as `.Release.Revision` being 2. */
export interface RenderVariant {
  /** The value that differs, as a template names it. For messages. */
  description: string;
  /** Changes a chart so that `helm template` renders it as Flux would in this case. */
  simulate: (chart: ChartFiles) => ChartFiles;
}

/**
 * Helm has no flag for the revision. But all templates share one `.Release`, so we add one that changes it, in a deep
 * folder, since Helm runs the deepest file first.
 */
function withReleaseSet(name: string, fields: string): RenderVariant['simulate'] {
  const path = `templates/${'z/'.repeat(24)}talos-hash-${name}.yaml`;
  const text = `{{ range $key, $value := dict ${fields} }}{{ $_ := set $.Release $key $value }}{{ end }}`;
  return (chart) => new Map([...chart, [path, Buffer.from(text)]]);
}

function withVersionExtended(chart: ChartFiles): ChartFiles {
  const [metadata] = readValues(decode(chart.get('Chart.yaml') ?? '').text);
  const version = `${stringAt(metadata, 'version')?.replace(/\+.*/, '') ?? '0.0.0'}+0123456789ab`;
  return new Map([...chart, ['Chart.yaml', Buffer.from(flowText({ ...(metadata as object), version }))]]);
}

/** Undefined where Flux leaves the chart's version alone. */
export function versionVariant(origin: ChartOrigin | undefined): RenderVariant | undefined {
  if (!origin?.versionSuffix) return undefined;
  const description = `.Chart.Version, to which Flux adds its source's ${origin.versionSuffix}`;
  return { description, simulate: withVersionExtended };
}

export function renderVariants(origin: ChartOrigin | undefined): RenderVariant[] {
  const version = versionVariant(origin);
  return [
    {
      description: '.Release.IsUpgrade or .Release.IsInstall',
      simulate: withReleaseSet('upgrade', '"IsUpgrade" true "IsInstall" false'),
    },
    { description: '.Release.Revision', simulate: withReleaseSet('revision', '"Revision" 2') },
    ...(version ? [version] : []),
  ];
}
