// A stand-in for source-controller, which these tests do not run. It follows that program's source of July 2026
// (helmchart_controller.go, builder_local.go). So these rules are ours, and no test here can confirm them:
//
// - A HelmChart is packed again only when its spec, or the name or version that the chart would get, has changed.
// - `reconcileStrategy: Revision` adds the first 12 digits of the commit to that version.
// - `valuesFiles` are merged into values.yaml, and add the HelmChart's generation to that version.
//
// What helm-controller does with the artifact is real, and so is the digest that it adds to an OCI chart's version.
import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { parse } from 'yaml';
import { mergeValues } from '../../../../src/gitops/flux/values.js';
import { copyOf } from '../../gitops.js';
import { isolatedEnv, PROGRAMS, run, scratch, succeed } from '../../programs.js';

const API_VERSION = 'source.toolkit.fluxcd.io/v1';
const hash = (algorithm, content) => createHash(algorithm).update(content).digest('hex');
const readYaml = (...path) => parse(readFileSync(join(...path), 'utf8'));

/** Serves artifacts on loopback. It answers whenever the test awaits something, and the controller is patient. */
export async function serveArtifacts() {
  const bodies = new Map();
  const server = createServer(({ url }, response) =>
    response.writeHead(bodies.has(url) ? 200 : 404).end(bodies.get(url)),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    /** Gives the `status.artifact` of a source. */
    add(body, revision) {
      const path = `/${randomUUID()}.tgz`;
      bodies.set(path, body);
      const url = `http://127.0.0.1:${server.address().port}${path}`;
      return {
        path,
        url,
        revision,
        digest: `sha256:${hash('sha256', body)}`,
        lastUpdateTime: new Date().toISOString(),
      };
    },
    stop() {
      server.closeAllConnections();
      return once(server.close(), 'close');
    },
  };
}

function pack(chart, version) {
  const folder = scratch();
  const args = ['package', chart, `--version=${version}`, `--destination=${folder}`];
  succeed(run(PROGRAMS.helm4, args, { env: isolatedEnv() }));
  return readFileSync(join(folder, readdirSync(folder)[0]));
}

function withValuesFiles(root, { chart, valuesFiles = [] }) {
  if (valuesFiles.length === 0) return join(root, chart);
  const copy = copyOf(join(root, chart));
  const values = valuesFiles.map((path) => readYaml(root, path)).reduce(mergeValues);
  writeFileSync(join(copy, 'values.yaml'), JSON.stringify(values));
  return copy;
}

/** The sources of one namespace. */
export function sourcesIn(site, artifacts) {
  const pathOf = (plural) => `/apis/${API_VERSION}/namespaces/${site.name}/${plural}`;
  const publish = (plural, { name, generation }, status) =>
    site.call('PATCH', `${pathOf(plural)}/${name}/status`, { status: { observedGeneration: generation, ...status } });
  const repositories = new Map();

  function build({ metadata, spec, status }) {
    const repository = repositories.get(spec.sourceRef.name);
    if (!repository) throw new Error(`nothing was committed to the GitRepository ${spec.sourceRef.name}`);
    const { name, version: own } = readYaml(repository.root, spec.chart, 'Chart.yaml');
    const added = [
      ...(spec.reconcileStrategy === 'Revision' ? [repository.commit.slice(0, 12)] : []),
      ...(spec.valuesFiles?.length > 0 ? [metadata.generation] : []),
    ];
    const version = added.length > 0 ? `${own.replace(/\+.*/, '')}+${added.join('.')}` : own;
    const isCached = status.observedChartName === name && status.artifact?.revision === version;
    if (isCached && status.observedGeneration === metadata.generation) return version;
    const artifact = artifacts.add(pack(withValuesFiles(repository.root, spec), version), version);
    publish('helmcharts', metadata, { artifact, observedChartName: name });
    return version;
  }

  return {
    /** Makes the newest commit of a GitRepository from a copy of one folder, or of each in `{path: folder}`. */
    commit(folders, name = 'flux-system') {
      const root = scratch();
      for (const [path, folder] of Object.entries(typeof folders === 'string' ? { '.': folders } : folders))
        cpSync(folder, join(root, path), { recursive: true });
      repositories.set(name, { root, commit: hash('sha1', randomUUID()) });
    },
    /** Makes a chart's folder the artifact of an OCIRepository, as `helm push` would. */
    push(chart, name) {
      const { version } = readYaml(chart, 'Chart.yaml');
      const spec = { interval: '10m', url: `oci://127.0.0.1/${name}`, ref: { tag: version } };
      succeed(site.apply([{ apiVersion: API_VERSION, kind: 'OCIRepository', metadata: { name }, spec }]));
      const body = pack(chart, version);
      const artifact = artifacts.add(body, `${version}@sha256:${hash('sha256', body)}`);
      publish('ocirepositories', site.call('GET', `${pathOf('ocirepositories')}/${name}`).metadata, { artifact });
    },
    /** Builds a HelmRelease's chart if that is due, and gives the version that the controller has to arrive at. */
    versionFor({ metadata, spec: { chartRef } }) {
      if (chartRef) {
        const { revision } = site.call('GET', `${pathOf('ocirepositories')}/${chartRef.name}`).status.artifact;
        return revision.replace(/@sha256:(.{12}).*/, '+$1');
      }
      const { items } = site.call('GET', pathOf('helmcharts'));
      const helmChart = items.find((each) => each.metadata.name === `${site.name}-${metadata.name}`);
      return helmChart && build(helmChart);
    },
  };
}
