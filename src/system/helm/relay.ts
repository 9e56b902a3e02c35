import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { delimiter, dirname, join } from 'node:path';

import { withScratch } from '../scratch.js';

/** Takes Helm's rendered stream and gives what Helm is to apply. If it throws, Helm applies nothing. */
export type PostRender = (stream: string) => Promise<string>;

/**
 * The post-renderer that Helm starts. It hands the stream to us over a socket, so no machine config is written to disk.
 * An answer is whole only if it ends in NUL: should we die half-way, Helm fails and applies nothing.
 */
const RELAY = `const socket = require('net').connect(require('path').join(__dirname, 'socket')), chunks = [];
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

export interface Relay {
  /** What to add to Helm's command line and environment. */
  args: string[];
  env: Record<string, string>;
  /** Aborts when `postRender` has thrown. Helm has stored nothing by then, and can simply be killed. */
  refused: AbortSignal;
}

/**
 * Lets a function of this process be the post-renderer of one run of Helm. Helm 4 takes only a plugin, so it is lent
 * one beside the user's `pluginFolders`, one of which may download the chart. For Helm 3 they are undefined.
 */
export function withRelay<Result>(
  pluginFolders: string | undefined,
  postRender: PostRender,
  runHelm: (relay: Relay) => Promise<Result>,
): Promise<Result> {
  return withScratch({ 'r/plugin.yaml': JSON.stringify(PLUGIN), 'r/relay.cjs': RELAY }, async (folder) => {
    const refusal = new AbortController();
    const answer = async (socket: Socket): Promise<void> => {
      const chunks: Buffer[] = [];
      await once(
        socket.on('data', (chunk) => chunks.push(chunk)),
        'end',
      );
      socket.end(`${await postRender(Buffer.concat(chunks).toString())}\0`);
    };
    const sockets: Socket[] = [];
    const server = createServer({ allowHalfOpen: true }, (socket) => {
      sockets.push(socket);
      // A relay that dies fails its Helm, which reports that itself.
      answer(socket.on('error', () => {})).catch((error: unknown) => {
        refusal.abort(error);
        socket.end();
      });
    });
    // Listening begins at once, and only a failure has to be waited for.
    if (!server.listen(join(folder, 'r/socket')).listening) await once(server, 'listening');
    const setting: Omit<Relay, 'refused'> =
      pluginFolders === undefined
        ? {
            args: [`--post-renderer=${process.execPath}`, `--post-renderer-args=${join(folder, 'r/relay.cjs')}`],
            env: {},
          }
        : {
            args: [`--post-renderer=${PLUGIN.name}`],
            env: {
              HELM_PLUGINS: [folder, pluginFolders].join(delimiter),
              PATH: [dirname(process.execPath), process.env.PATH].join(delimiter),
            },
          };
    try {
      return await runHelm({ ...setting, refused: refusal.signal });
    } catch (error) {
      throw refusal.signal.aborted ? refusal.signal.reason : error;
    } finally {
      server.close();
      // The relay of a Helm that was killed would wait for ever.
      for (const socket of sockets) socket.destroy();
    }
  });
}
