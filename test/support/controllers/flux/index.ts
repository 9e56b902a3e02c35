// Flux's real helm-controller, for the tests in test/controllers/. Call `useFlux` inside `describeCluster`, or inside
// `describeControllers` to count Machines too, and name FLUX_PROGRAMS among its programs.
//
//   describeControllers('an embedded chart', { programs: FLUX_PROGRAMS }, (rig) => {
//     const withFlux = useFlux(rig.cluster);
//     test('installs', async () => {
//       const site = withFlux(rig.site({ cluster: 'prod' }));  // or withFlux(cluster.namespace())
//       site.commit(folder);                                   // the GitRepository "flux-system" now holds this folder
//       const outcome = await site.deploy(helmRelease({ chart: fromGit('charts/pools'), values }));
//       expect(outcome).toMatchObject({ ready: true, revision: 1 });
//
// Charts come from a stand-in for source-controller: sources.ts says which rules are its own.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { succeed } from '../../programs.js';
import { objectsOf, ofKind } from '../../streams.js';
import { startHelmController } from './helm-controller.js';
import { serveArtifacts, sourcesIn } from './sources.js';

export const FLUX_PROGRAMS = ['flux', 'helm3', 'helm4', 'kustomize'];

/** A HelmRelease's `spec.chart` for a path in what `site.commit` was given. */
export const fromGit = (chart = '.', more = {}) => ({
  spec: { chart, sourceRef: { kind: 'GitRepository', name: 'flux-system' }, ...more },
});

const conditionOf = ({ status }, type) => status.conditions?.find((condition) => condition.type === type);

/** Whether the controller is through with this spec and chart version, for better or worse. */
function hasVerdict(helmRelease, version) {
  const { metadata, status } = helmRelease;
  const ready = conditionOf(helmRelease, 'Ready');
  if (ready?.observedGeneration !== metadata.generation || ready.status === 'Unknown') return false;
  if (ready.reason === 'ValuesError') return true;
  return status.lastAttemptedGeneration === metadata.generation && status.lastAttemptedRevision === version;
}

function fluxIn(site, controller, artifacts) {
  const { commit, push, versionFor } = sourcesIn(site, artifacts);
  const pathOf = (name) => `/apis/helm.toolkit.fluxcd.io/v2/namespaces/${site.name}/helmreleases/${name}`;

  /** Helm's records of a release, oldest first, as `{revision, status, values, objects}`. */
  function history(name = 'demo') {
    const { items } = site.call('GET', `/api/v1/namespaces/${site.name}/secrets?labelSelector=owner=helm,name=${name}`);
    return items
      .map(({ data }) => JSON.parse(gunzipSync(Buffer.from(atob(data.release), 'base64')).toString()))
      .map(({ version, info, config = {}, manifest, hooks = [] }) => ({
        revision: version,
        status: info.status,
        values: config,
        objects: [manifest, ...hooks.map((hook) => hook.manifest)].flatMap((text) => objectsOf(text)),
      }))
      .sort((left, right) => left.revision - right.revision);
  }

  /** One request to reconcile. Gives the HelmRelease once that was handled, and the version of its chart. */
  async function attempt(name, force, deadline) {
    const token = randomUUID();
    const keys = force ? ['requestedAt', 'forceAt'] : ['requestedAt'];
    const annotations = Object.fromEntries(keys.map((key) => [`reconcile.fluxcd.io/${key}`, token]));
    site.call('PATCH', pathOf(name), { metadata: { annotations } });
    for (; Date.now() < deadline; await sleep(200)) {
      controller.assertRunning();
      const helmRelease = site.call('GET', pathOf(name));
      if (helmRelease.status.lastHandledReconcileAt === token) return { helmRelease, version: versionFor(helmRelease) };
    }
    throw new Error(`helm-controller reached no verdict on ${name}\n${controller.logTail()}`);
  }

  /**
   * As `flux reconcile helmrelease --with-source`. Gives `{ready, reason, message}` of the Ready condition, and the
   * last `revision` in Helm's history.
   */
  async function reconcile({ name = 'demo', force = false } = {}) {
    for (const deadline = Date.now() + 300_000; ;) {
      const { helmRelease, version } = await attempt(name, force, deadline);
      if (!helmRelease.spec.suspend && !hasVerdict(helmRelease, version)) continue;
      const { status, reason, message } = conditionOf(helmRelease, 'Ready') ?? {};
      const revision = history(helmRelease.spec.releaseName ?? name).at(-1)?.revision;
      return { ready: status === 'True', reason, message, revision };
    }
  }

  /** Applies YAML text in this namespace, whichever it names, and reconciles its HelmRelease. */
  function deploy(text) {
    const objects = objectsOf(text).map((each) => ({ ...each, metadata: { ...each.metadata, namespace: site.name } }));
    succeed(site.apply(objects));
    return reconcile({ name: ofKind(objects, 'HelmRelease')[0].metadata.name });
  }

  return { ...site, commit, push, history, reconcile, deploy };
}

/** Runs helm-controller for the enclosing `describe`. Gives a function that adds Flux's verbs to a namespace's client. */
export function useFlux(cluster, { featureGates = [] } = {}) {
  let controller, artifacts;
  beforeAll(async () => {
    controller = startHelmController(cluster, featureGates);
    artifacts = await serveArtifacts();
  });
  afterAll(() => Promise.all([controller?.stop(), artifacts?.stop()]));
  return (site) => fluxIn(site, controller, artifacts);
}
