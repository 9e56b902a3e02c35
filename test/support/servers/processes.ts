import { spawn } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { get } from 'node:https';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { PROGRAMS } from '../tools';

const LOOPBACK = '127.0.0.1';
const DISCOVERY = { accept: 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList' };

async function freePorts(count) {
  const listeners = Array.from({ length: count }, () => createServer().listen(0, LOOPBACK));
  await Promise.all(listeners.map((listener) => once(listener, 'listening')));
  const ports = listeners.map((listener) => listener.address().port);
  await Promise.all(listeners.map((listener) => once(listener.close(), 'close')));
  return ports;
}

function start(program, folder, flags) {
  // A pipe would fill up, and stall the server, while a test waits in spawnSync.
  const logFile = join(folder, `${basename(program)}.log`);
  const log = openSync(logFile, 'w');
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  const child = spawn(program, args, { env: {}, stdio: ['ignore', log, log] });
  // An idle server must not keep jest alive.
  child.unref();
  closeSync(log);
  let end;
  const ended = new Promise((resolve) => child.on('exit', resolve).on('error', resolve)).then((reason) => {
    end = `${basename(program)} ended: ${reason}`;
  });
  return {
    child,
    ended,
    assertRunning() {
      if (end) throw new Error(`${end}\n${readFileSync(logFile, 'utf8').slice(-2000)}`);
    },
  };
}

async function read({ url, authority, token }, path, more) {
  const headers = { authorization: `Bearer ${token}`, ...more };
  const [response] = await once(get(url + path, { ca: readFileSync(authority), headers, agent: false }), 'response');
  const body = await text(response);
  if (response.statusCode !== 200) throw new Error(`the API server is not ready\n${body}`);
  return body;
}

async function assertNotOffered(access, names) {
  const { items } = JSON.parse(await read(access, '/apis', DISCOVERY));
  const offered = items.flatMap(({ metadata, versions }) =>
    versions.flatMap(({ resources = [] }) => resources.map(({ resource }) => `${resource}.${metadata.name}`)),
  );
  const left = names.filter((name) => offered.includes(name));
  if (left.length > 0) throw new Error(`the API server still offers ${left.join(', ')}`);
}

/** Starts etcd and kube-apiserver on loopback. They end with this process at the latest. */
export async function startProcesses() {
  const [clientPort, peerPort, port] = await freePorts(3);
  const [etcdUrl, peerUrl] = [clientPort, peerPort].map((each) => `http://${LOOPBACK}:${each}`);
  const url = `https://${LOOPBACK}:${port}`;
  const token = randomUUID();
  const folder = mkdtempSync(join(tmpdir(), 'talos-hash-server-'));
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  writeFileSync(join(folder, 'tokens.csv'), `${token},admin,admin,system:masters\n`);
  writeFileSync(join(folder, 'accounts.key'), privateKey.export({ type: 'sec1', format: 'pem' }));
  const servers = [
    start(PROGRAMS.etcd, folder, {
      'data-dir': join(folder, 'etcd'),
      'listen-client-urls': etcdUrl,
      'advertise-client-urls': etcdUrl,
      'listen-peer-urls': peerUrl,
      'initial-advertise-peer-urls': peerUrl,
      'initial-cluster': `default=${peerUrl}`,
      'unsafe-no-fsync': true,
      'log-level': 'error',
      logger: 'zap',
    }),
    start(PROGRAMS.apiServer, folder, {
      'etcd-servers': etcdUrl,
      'bind-address': LOOPBACK,
      'advertise-address': LOOPBACK,
      'secure-port': port,
      // The reconciler refuses a loopback address.
      'endpoint-reconciler-type': 'none',
      'cert-dir': folder,
      'token-auth-file': join(folder, 'tokens.csv'),
      'authorization-mode': 'RBAC',
      'service-account-issuer': url,
      'service-account-key-file': join(folder, 'accounts.key'),
      'service-account-signing-key-file': join(folder, 'accounts.key'),
      'service-cluster-ip-range': '10.0.0.0/24',
    }),
  ];
  // A graceful stop takes seconds, to save data that is thrown away.
  const kill = () => {
    for (const { child } of servers) child.kill('SIGKILL');
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };
  process.once('exit', kill);
  const access = { url, authority: join(folder, 'apiserver.crt'), token };
  async function eventually(attempt) {
    for (const deadline = Date.now() + 60_000; ; await sleep(100)) {
      servers.forEach(({ assertRunning }) => assertRunning());
      try {
        return await attempt();
      } catch (error) {
        if (Date.now() > deadline) throw error;
      }
    }
  }
  return {
    access,
    etcdUrl,
    ready: () => eventually(() => read(access, '/readyz')),
    /** Waits until it has noticed that the CRDs of these names are gone. */
    forgets: (names) => eventually(() => assertNotOffered(access, names)),
    async stop() {
      process.off('exit', kill);
      for (const { child } of servers) child.ref();
      kill();
      await Promise.all(servers.map(({ ended }) => ended));
    },
  };
}
