// Sets up and inspects the test server. It runs in a thread that the test waits for, and takes a few milliseconds
// where a kubectl takes a hundred.
import { runAsWorker } from 'synckit';
import { connect } from './api.mjs';

const DISCOVERY = { accept: 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList' };
const APPLY = { 'content-type': 'application/apply-patch+yaml' };

/** Each type, in its preferred version first. */
async function typesOf(api) {
  const lists = await Promise.all(['/api', '/apis'].map((path) => api.call('GET', path, undefined, DISCOVERY)));
  return lists
    .flatMap(({ items }) => items)
    .flatMap(({ metadata: { name: group }, versions }) =>
      versions.flatMap(({ version, resources = [] }) =>
        resources.map(({ resource, responseKind, scope }) => ({
          apiVersion: group ? `${group}/${version}` : version,
          kind: responseKind.kind,
          plural: resource,
          pathIn: (namespace) =>
            `${group ? `/apis/${group}` : '/api'}/${version}${scope === 'Cluster' ? '' : `/namespaces/${namespace}`}/${resource}`,
        })),
      ),
    );
}

const REQUESTS = {
  call: (api, ...args) => api.call(...args),

  async list(api, namespace, plurals) {
    const types = await typesOf(api);
    const lists = plurals.map(async (wanted) => {
      const { apiVersion, kind, pathIn } = types.find(({ plural }) => plural === wanted);
      const { items } = await api.call('GET', pathIn(namespace));
      for (const { metadata } of items) delete metadata.managedFields;
      return items.map((item) => ({ apiVersion, kind, ...item }));
    });
    return (await Promise.all(lists)).flat();
  },

  /** As `kubectl apply --server-side` does. Each document is `{apiVersion, kind, metadata, text}`. */
  async apply(api, home, documents) {
    const types = await typesOf(api);
    for (const { apiVersion, kind, metadata, text } of documents) {
      const type = types.find((each) => each.apiVersion === apiVersion && each.kind === kind);
      if (!type) throw new Error(`the server has no ${kind} in ${apiVersion}`);
      const path = `${type.pathIn(metadata.namespace ?? home)}/${metadata.name}`;
      await api.call('PATCH', `${path}?fieldManager=kubectl&fieldValidation=Strict`, text, APPLY);
    }
    return null;
  },
};

const clients = new Map();

runAsWorker(async (server, kubeconfig, request, args) => {
  if (!clients.has(server)) clients.set(server, connect(kubeconfig));
  try {
    return { status: 0, stdout: JSON.stringify(await REQUESTS[request](clients.get(server), ...args)), stderr: '' };
  } catch ({ message }) {
    return { status: 1, stdout: '', stderr: message };
  }
});
