// Helm runs its post-renderer as a program. The relay is a small program that passes Helm's stream on to a function in
// this process. It uses a socket in a private folder, so no machine config is written to disk.
import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { delimiter, dirname, join } from 'node:path';
import { withPlainScratch } from '../scratch.js';

/** Takes Helm's rendered stream and gives what Helm is to apply. If it throws, Helm applies nothing. */
export type PostRender = (stream: string) => Promise<string>;

/**
 * An answer is complete only if it ends in NUL, so that Helm fails and applies nothing if we die half-way.
 * The socket lies beside the script. `__dirname` would not do, since it resolves a link to a path that may be too long.
 */
const RELAY = `const socket = require('net').connect(require('path').join(process.argv[1], '../socket')), chunks = [];
process.stdin.pipe(socket).on('data', (chunk) => chunks.push(chunk)).on('end', () => {
  const answer = Buffer.concat(chunks);
  if (answer.at(-1) === 0) process.stdout.write(answer.subarray(0, -1));
  else process.exitCode = 1;
});`;

const PLUGIN = {
  apiVersion: 'v1',
  type: 'postrenderer/v1',
  name: 'talos-hash-relay',
  version: '1.0.0',
  runtime: 'subprocess',
  runtimeConfig: { platformCommand: [{ command: 'node', args: ['${HELM_PLUGIN_DIR}/relay.cjs'] }] },
};

/** What makes one run of Helm use the relay. */
export interface Relay {
  /** What to add to Helm's command line and environment. */
  args: string[];
  env: Record<string, string>;
  /** Aborts when `postRender` has thrown. Helm has stored nothing by then, and can simply be killed. */
  refused: AbortSignal;
}

function helmSettings(folder: string, pluginFolders: string | undefined): Omit<Relay, 'refused'> {
  if (pluginFolders === undefined) {
    const script = join(folder, 'relay/relay.cjs');
    return { args: [`--post-renderer=${process.execPath}`, `--post-renderer-args=${script}`], env: {} };
  }
  return {
    args: [`--post-renderer=${PLUGIN.name}`],
    env: {
      // The user's plugins stay, since one of them may download the chart.
      HELM_PLUGINS: [folder, pluginFolders].join(delimiter),
      PATH: [dirname(process.execPath), process.env.PATH].join(delimiter),
    },
  };
}

/**
 * Makes `postRender` the post-renderer of the Helm that `runHelm` starts. Helm 4 takes only a plugin, which is added
 * to the user's `pluginFolders`. For Helm 3, pass undefined.
 */
export function withRelay<Result>(
  pluginFolders: string | undefined,
  postRender: PostRender,
  runHelm: (relay: Relay) => Promise<Result>,
): Promise<Result> {
  const files = { 'relay/plugin.yaml': JSON.stringify(PLUGIN), 'relay/relay.cjs': RELAY };
  return withPlainScratch(files, async (folder) => {
    const refusal = new AbortController();
    const answer = async (socket: Socket): Promise<void> => {
      const chunks: Buffer[] = [];
      socket.on('data', (chunk) => chunks.push(chunk));
      await once(socket, 'end');
      socket.end(`${await postRender(Buffer.concat(chunks).toString())}\0`);
    };
    const sockets: Socket[] = [];
    const server = createServer({ allowHalfOpen: true }, (socket) => {
      sockets.push(socket);
      // If the relay dies, Helm fails and reports that itself.
      socket.on('error', () => {});
      answer(socket).catch((error: unknown) => {
        refusal.abort(error);
        socket.end();
      });
    });
    await once(server.listen(join(folder, 'relay/socket')), 'listening');
    try {
      return await runHelm({ ...helmSettings(folder, pluginFolders), refused: refusal.signal });
    } catch (error) {
      throw refusal.signal.aborted ? refusal.signal.reason : error;
    } finally {
      server.close();
      // If Helm was killed, its relay would otherwise wait for ever.
      for (const socket of sockets) socket.destroy();
    }
  });
}
