// An entry is made from a first install of the chart as it is on disk. Flux will also render it in other circumstances.
import { stringAt } from '../../lib/json.js';
import type { ChartFiles } from '../../system/helm/chart.js';
import { decode } from '../../lib/yaml/encoding.js';
import { readValues } from '../../lib/yaml/values.js';
import { flowText } from '../../lib/yaml/write.js';
import type { ChartOrigin } from './sources.js';

export interface RenderVariant {
  /** What differs, as a chart writes it, and why. */
  what: string;
  /** A chart that renders now as the given one will then. */
  simulate: (chart: ChartFiles) => ChartFiles;
}

/** Helm has no flag for the revision, but all templates share one `.Release`, and the deepest file runs first. */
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

export function renderVariants(origin: ChartOrigin | undefined): RenderVariant[] {
  const version = { what: ".Chart.Version, to which Flux adds its source's digest", simulate: withVersionExtended };
  return [
    {
      what: '.Release.IsUpgrade or .Release.IsInstall',
      simulate: withReleaseSet('upgrade', '"IsUpgrade" true "IsInstall" false'),
    },
    { what: '.Release.Revision', simulate: withReleaseSet('revision', '"Revision" 2') },
    ...(origin?.extendsVersion ? [version] : []),
  ];
}
