import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:https';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { parse } from 'yaml';

export const pluralOf = (kind) => kind.toLowerCase() + (kind.endsWith('s') ? 'es' : 's');

export function pathOf({ apiVersion, kind, metadata: { namespace, name } = {} }) {
  const steps = [apiVersion.includes('/') ? 'apis' : 'api', apiVersion, namespace && `namespaces/${namespace}`];
  return `/${[...steps, pluralOf(kind), name].filter(Boolean).join('/')}`;
}

/** A client for the test server that a kubeconfig names: one cluster, one token, and an authority in a file. */
export function connect(kubeconfigFile) {
  const { clusters, users } = parse(readFileSync(kubeconfigFile, 'utf8'));
  const { server, 'certificate-authority': authorityFile } = clusters[0].cluster;
  const { token } = users[0].user;
  if (new URL(server).hostname !== '127.0.0.1') throw new Error(`${server} is no test server: it is not on loopback`);
  const authority = readFileSync(authorityFile);
  const agent = new Agent({ ca: authority, keepAlive: true });

  const open = (method, path, body, more) =>
    new Promise((resolve, reject) => {
      const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
      const headers = { authorization: `Bearer ${token}`, 'content-type': type, 'user-agent': 'stand-in', ...more };
      request(server + path, { method, agent, headers }, resolve)
        .on('error', reject)
        .end(typeof body === 'object' ? JSON.stringify(body) : body);
    });

  async function call(method, path, body, headers) {
    const response = await open(method, path, body, headers);
    const answer = await text(response);
    if (response.statusCode < 300) return JSON.parse(answer);
    throw Object.assign(new Error(`${method} ${path}: ${answer}`), { status: response.statusCode, answer });
  }

  return {
    server,
    token,
    authority,
    authorityFile,
    call,
    /** Creates the object, or writes over the one that has its name. */
    async put(object) {
      const old = await call('GET', pathOf(object)).catch(() => undefined);
      if (!old) return call('POST', pathOf({ ...object, metadata: { namespace: object.metadata.namespace } }), object);
      const { resourceVersion } = old.metadata;
      return call('PUT', pathOf(object), { ...object, metadata: { ...object.metadata, resourceVersion } });
    },
    async *watch(path, resourceVersion) {
      const input = await open('GET', `${path}?watch=true&resourceVersion=${resourceVersion}`);
      for await (const line of createInterface({ input })) yield JSON.parse(line);
    },
  };
}
