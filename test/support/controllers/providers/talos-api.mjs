// As much of a node's Talos API as Sidero's real control plane provider asks for before it deletes a Machine: every
// node is healthy, and etcd's members are the control plane's machines that have joined. Each Cluster has a port on loopback.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createSecureServer } from 'node:http2';
import { keyFileOf } from '../core/defaults.mjs';
import { CORE, isLeaving } from '../objects.mjs';
import { nodeNameOf } from './hosts.mjs';

const [GRPC_OK, GRPC_DEADLINE_EXCEEDED] = [0, 4];
const EMPTY = Buffer.alloc(0);

/** A protobuf field that holds text, or the fields of a message. It must be shorter than 16 KiB. */
function field(number, ...parts) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.from([(number << 3) | 2, (body.length & 127) | 128, body.length >> 7]), body]);
}

function frame(message) {
  const head = Buffer.alloc(5);
  head.writeUInt32BE(message.length, 1);
  return Buffer.concat([head, message]);
}

/** The messages and the status for a method of machine.MachineService. An empty message reports no fault. */
function answerTo(method, members) {
  if (method === 'EtcdMemberList') return [[field(1, ...members.map((name) => field(3, field(3, name))))], GRPC_OK];
  if (method === 'Events') return [[EMPTY], GRPC_DEADLINE_EXCEEDED];
  // Listing etcd's folder finds nothing, so the provider bootstraps.
  return [method === 'List' ? [] : [EMPTY], GRPC_OK];
}

async function serve(api, membersNow) {
  const server = createSecureServer({ cert: api.authority, key: readFileSync(keyFileOf(api)) });
  server.on('stream', (stream, headers) => {
    const [messages, status] = answerTo(headers[':path'].split('/').pop(), membersNow());
    // The provider hangs up without waiting.
    stream.on('error', () => {}).resume();
    stream.respond({ ':status': 200, 'content-type': 'application/grpc' }, { waitForTrailers: true });
    stream.on('wantTrailers', () => stream.sendTrailers({ 'grpc-status': status }));
    stream.end(Buffer.concat(messages.map(frame)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `127.0.0.1:${server.address().port}`;
}

function putTalosconfig(api, { namespace, name }) {
  const contexts = { [name]: { ca: api.authority.toString('base64') } };
  const stringData = { talosconfig: JSON.stringify({ context: name, contexts }) };
  return api.put({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { namespace, name: `${name}-talosconfig` },
    stringData,
  });
}

/** `{machine, host}` for each control plane Machine of a Cluster whose Node exists. */
function joined(store, { namespace, name }) {
  return store
    .list('Machine', namespace)
    .filter(({ metadata, spec }) => spec.clusterName === name && `${CORE}/control-plane` in (metadata.labels ?? {}))
    .map((machine) => {
      const { kind, name: hostName } = machine.spec.infrastructureRef;
      return { machine, host: store.get(kind, namespace, hostName) };
    })
    .filter(({ host }) => host?.spec?.providerID && store.get('Node', undefined, nodeNameOf(host.spec.providerID)));
}

const addressByCluster = new Map();

export async function reconcileTalosApi({ store }, { metadata }) {
  if (!addressByCluster.has(metadata.uid)) {
    const members = () =>
      joined(store, metadata).flatMap(({ machine }) => (isLeaving(machine) ? [] : [machine.metadata.name]));
    await putTalosconfig(store.api, metadata);
    addressByCluster.set(metadata.uid, await serve(store.api, members));
  }
  for (const { machine, host } of joined(store, metadata)) {
    const addresses = [
      { type: 'InternalIP', address: addressByCluster.get(metadata.uid) },
      { type: 'Hostname', address: machine.metadata.name },
    ];
    await store.setStatus(host, { addresses });
  }
}
