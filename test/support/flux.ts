import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isolatedEnv, PROGRAMS, ROOT, run, scratch, succeed, talosHash } from './programs.js';
import { objectsOf, ofKind } from './streams.js';

export function helmRelease(spec = {}, name = 'demo') {
  const lines = Object.entries({ interval: '10m', ...spec })
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `  ${key}: ${JSON.stringify(value)}\n`);
  return `apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: ${name}\n  namespace: default\nspec:\n${lines.join('')}`;
}

/** The CRDs of helm-controller and source-controller. */
export function fluxCrds() {
  const args = ['install', '--export', '--components=source-controller,helm-controller'];
  return ofKind(objectsOf(succeed(run(PROGRAMS.flux, args, { env: isolatedEnv() }))), 'CustomResourceDefinition');
}

export const frozenFlux = (name) => readFileSync(join(ROOT, `test/frozen/flux/${name}.yaml`), 'utf8');

/** Runs `talos-hash flux` on a file that holds `text`. */
export function flux(text, args, { helm = 'helm4', files = {} } = {}) {
  const cwd = scratch({ 'release.yaml': text, ...files });
  const env = { ...isolatedEnv(), HELM_BIN: PROGRAMS[helm], KUSTOMIZE_BIN: PROGRAMS.kustomize };
  return {
    ...talosHash(['flux', 'release.yaml', ...args], '', { cwd, env }),
    path: join(cwd, 'release.yaml'),
    file: readFileSync(join(cwd, 'release.yaml'), 'utf8'),
  };
}

/** What helm-controller does for each entry: write the stream to a file, and build it with the patches. */
const CONTROLLER = `#!/bin/sh
cd "$FLUX_FOLDER" && cat >stream.yaml || exit
for entry in entry-*; do
  cp "$entry" kustomization.yaml && "$KUSTOMIZE" build . >next.yaml 2>errors && mv next.yaml stream.yaml || exit
done
cat stream.yaml
`;

const FLUX_LABEL = 'helm.toolkit.fluxcd.io/';

/**
 * A stand-in for helm-controller's render: real Helm, with the post-renderers of a HelmRelease run by real kustomize.
 * test/controllers/flux compares the two. It reads only inline values, and `helm` decides whether hooks are passed on.
 */
export function reconcile(releaseText, chart, helmArgs = [], helm = 'helm4') {
  const [{ metadata, spec }] = ofKind(objectsOf(releaseText), 'HelmRelease');
  // The controller labels every object last, and so runs kustomize even where there is no post-renderer.
  const pairs = { [`${FLUX_LABEL}name`]: metadata.name, [`${FLUX_LABEL}namespace`]: metadata.namespace };
  const entries = [...(spec.postRenderers ?? []), { kustomize: { labels: [{ pairs }] } }].map(
    ({ kustomize }, index) => [`entry-${index}`, JSON.stringify({ resources: ['stream.yaml'], ...kustomize })],
  );
  const plugin = `{apiVersion: v1, type: postrenderer/v1, name: controller, version: 1.0.0, runtime: subprocess,
    runtimeConfig: {platformCommand: [{command: sh, args: ["\${HELM_PLUGIN_DIR}/run"]}]}}`;
  const folder = scratch({
    ...Object.fromEntries(entries),
    errors: '',
    'values.json': JSON.stringify(spec.values ?? {}),
    'plugins/controller/plugin.yaml': plugin,
    'plugins/controller/run': CONTROLLER,
  });
  const env = {
    ...isolatedEnv(),
    FLUX_FOLDER: folder,
    KUSTOMIZE: PROGRAMS.kustomize,
    ...(helm === 'helm4' && { HELM_PLUGINS: join(folder, 'plugins') }),
  };
  const renderer =
    helm === 'helm4' ? ['controller'] : ['sh', '--post-renderer-args', join(folder, 'plugins/controller/run')];
  const result = run(
    PROGRAMS[helm],
    ['template', 'demo', chart, '-f', join(folder, 'values.json'), ...helmArgs, '--post-renderer', ...renderer],
    { env },
  );
  return { ...result, stderr: result.stderr + readFileSync(join(folder, 'errors'), 'utf8') };
}

export function sorted(objects) {
  const key = ({ kind, metadata }) => `${kind}/${metadata.namespace}/${metadata.name}`;
  return objects.toSorted((left, right) => key(left).localeCompare(key(right)));
}

function withoutFluxLabels({ metadata: { labels, ...metadata }, ...object }) {
  const own = Object.entries(labels ?? {}).filter(([key]) => !key.startsWith(FLUX_LABEL));
  return { ...object, metadata: { ...metadata, ...(own.length > 0 && { labels: Object.fromEntries(own) }) } };
}

/** A stream's objects, whatever their order, and without the labels that helm-controller adds. */
export const sortedObjects = (result) => sorted(objectsOf(succeed(result))).map(withoutFluxLabels);

/** A chart template that renders `text` as it is, even if it holds "{{". */
export const verbatim = (text) => text.replaceAll('{{', '{{ "{{" }}');
