import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { keyFileOf } from './core/defaults.mjs';

export const documentsIn = (file) => parseAllDocuments(readFileSync(file, 'utf8')).map((document) => document.toJS());

async function freePort() {
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const { port } = listener.address();
  await once(listener.close(), 'close');
  return port;
}

/** A manager's admission webhooks, with an address on loopback in place of its Service. */
export const webhooksOf = (config, clientConfig) =>
  documentsIn(join(config, 'webhook/manifests.yaml')).map((each) => ({
    ...each,
    webhooks: each.webhooks.map((hook) => ({ ...hook, clientConfig: clientConfig(hook.clientConfig.service.path) })),
  }));

/** The core manager's own CRDs and webhooks. */
function coreManifestsOf(config, layout, clientConfig) {
  const bases = join(config, 'crd/bases');
  const webhook = { conversionReviewVersions: ['v1'], clientConfig: clientConfig('/convert') };
  // The API server converts each write to every version that a kind has, so those that no scenario uses are left out.
  const versionsOf = ({ versions, names }) =>
    versions.filter(({ name, storage }) => storage || (name === layout && names.kind !== 'MachineSet'));
  const definitions = readdirSync(bases)
    .flatMap((name) => documentsIn(join(bases, name)))
    .map((each) => ({
      ...each,
      spec: { ...each.spec, versions: versionsOf(each.spec), conversion: { strategy: 'Webhook', webhook } },
    }));
  return [...definitions, ...webhooksOf(config, clientConfig)];
}

/** Installs a real manager's manifests and starts it. It lives as long as this process does. */
export async function runManager(api, { kubeconfig, manager, manifestsOf, moreFlags }) {
  if (Object.values(networkInterfaces()).some((addresses) => addresses.some(({ internal }) => !internal)))
    throw new Error(
      'the manager listens on every interface, so it needs a network of its own: npm run test:controllers',
    );
  const port = await freePort();
  const caBundle = api.authority.toString('base64');
  for (const object of manifestsOf((path) => ({ url: `https://127.0.0.1:${port}${path}`, caBundle })))
    await api.put(object);
  // The API server's own certificate is for 127.0.0.1, so the manager's webhooks can use it too.
  const certificates = mkdtempSync(join(dirname(kubeconfig), 'certificates-'));
  symlinkSync(api.authorityFile, join(certificates, 'tls.crt'));
  symlinkSync(keyFileOf(api), join(certificates, 'tls.key'));
  const flags = {
    kubeconfig,
    'health-addr': 0,
    'diagnostics-address': 0,
    'webhook-port': port,
    'webhook-cert-dir': certificates,
    v: 0,
    ...moreFlags,
  };
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  const child = spawn(manager, args, { env: {}, stdio: ['ignore', 'inherit', 'inherit'] });
  process.on('exit', () => child.kill('SIGKILL'));
  child.on('exit', (status) => {
    throw new Error(`${basename(manager)} ended with ${status}`);
  });
}

/** Starts Cluster API's real core manager. */
export function startManager(api, { kubeconfig, manager, config, layout = 'v1beta1' }) {
  const moreFlags = {
    'skip-crd-migration-phases': 'StorageVersionMigration,CleanupManagedFields',
    'feature-gates': 'ClusterTopology=true',
    'kube-api-qps': 500,
    'kube-api-burst': 1000,
  };
  const manifestsOf = (clientConfig) => coreManifestsOf(config, layout, clientConfig);
  return runManager(api, { kubeconfig, manager, manifestsOf, moreFlags });
}
