import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { keyFileOf } from './core/defaults.mjs';

const documentsIn = (file) => parseAllDocuments(readFileSync(file, 'utf8')).map((document) => document.toJS());

async function freePort() {
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const { port } = listener.address();
  await once(listener.close(), 'close');
  return port;
}

/** The manager's own CRDs and webhooks, with an address on loopback in place of its Service. */
function manifestsOf(config, layout, clientConfig) {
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
  const admissions = documentsIn(join(config, 'webhook/manifests.yaml')).map((each) => ({
    ...each,
    webhooks: each.webhooks.map((hook) => ({ ...hook, clientConfig: clientConfig(hook.clientConfig.service.path) })),
  }));
  return [...definitions, ...admissions];
}

/** Starts Cluster API's real manager. It lives as long as this process does. */
export async function startManager(api, { kubeconfig, manager, config, layout = 'v1beta1' }) {
  if (Object.values(networkInterfaces()).some((addresses) => addresses.some(({ internal }) => !internal)))
    throw new Error(
      'the manager listens on every interface, so it needs a network of its own: npm run test:controllers',
    );
  const port = await freePort();
  const caBundle = api.authority.toString('base64');
  for (const object of manifestsOf(config, layout, (path) => ({ url: `https://127.0.0.1:${port}${path}`, caBundle })))
    await api.put(object);
  const flags = {
    kubeconfig,
    'health-addr': 0,
    'diagnostics-address': 0,
    'webhook-port': port,
    'webhook-cert-dir': dirname(api.authorityFile),
    'webhook-cert-name': basename(api.authorityFile),
    'webhook-key-name': basename(keyFileOf(api)),
    'skip-crd-migration-phases': 'StorageVersionMigration,CleanupManagedFields',
    'feature-gates': 'ClusterTopology=true',
    'kube-api-qps': 500,
    'kube-api-burst': 1000,
    v: 0,
  };
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  const child = spawn(manager, args, { env: {}, stdio: ['ignore', 'inherit', 'inherit'] });
  process.on('exit', () => child.kill('SIGKILL'));
  child.on('exit', (status) => {
    throw new Error(`the manager ended with ${status}`);
  });
}
