import { readFileSync } from 'node:fs';
import { keyFileOf } from '../core/defaults.mjs';
import { CORE } from '../objects.mjs';

/** The workload cluster is the test server itself, which is where the Nodes are. */
export async function reconcileCluster({ store, namespace, kubeconfigs }, { metadata: { name, uid } }) {
  if (kubeconfigs.has(uid)) return;
  const { server, token, authority } = store.api;
  // The test server asks for no certificate, but Sidero's provider reads its date.
  const certificate = {
    'client-certificate-data': authority.toString('base64'),
    'client-key-data': readFileSync(keyFileOf(store.api), 'base64'),
  };
  const value = JSON.stringify({
    clusters: [{ name, cluster: { server, 'certificate-authority-data': authority.toString('base64') } }],
    users: [{ name, user: { token, ...certificate } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    'current-context': name,
  });
  const metadata = { name: `${name}-kubeconfig`, labels: { [`${CORE}/cluster-name`]: name } };
  await store.api
    .call('POST', `/api/v1/namespaces/${namespace}/secrets`, { metadata, stringData: { value } })
    .catch((error) => error.status === 409 || Promise.reject(error));
  kubeconfigs.add(uid);
}

export const reconcileClusterInfrastructure = ({ store }, object) => store.setStatus(object, { ready: true });

/** A control plane with no machines, for scenarios about workers alone. */
export const reconcileHostedControlPlane = ({ store }, object) =>
  store.setStatus(object, {
    ready: true,
    initialized: true,
    externalManagedControlPlane: true,
    version: object.spec?.version,
  });
