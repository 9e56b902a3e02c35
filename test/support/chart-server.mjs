// Serves charts on loopback in the three ways that Flux fetches them, and prints its port.
// The folder holds a Helm repository of pools-VERSION.tgz files, and a Git repository in repo/.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { buffer } from 'node:stream/consumers';

const folder = process.argv[2];
const MANIFEST = 'application/vnd.oci.image.manifest.v1+json';
const stored = new Map();

function store(mediaType, body) {
  const digest = `sha256:${createHash('sha256').update(body).digest('hex')}`;
  stored.set(digest, { mediaType, body, digest });
  return { mediaType, digest, size: Buffer.byteLength(body) };
}

const tags = readdirSync(folder).flatMap((name) => /^pools-(.*)\.tgz$/.exec(name)?.[1] ?? []);
for (const version of tags) {
  const config = store('application/vnd.cncf.helm.config.v1+json', JSON.stringify({ name: 'pools', version }));
  const layer = store(
    'application/vnd.cncf.helm.chart.content.v1.tar+gzip',
    readFileSync(join(folder, `pools-${version}.tgz`)),
  );
  const { digest } = store(
    MANIFEST,
    JSON.stringify({ schemaVersion: 2, mediaType: MANIFEST, config, layers: [layer] }),
  );
  stored.set(version, stored.get(digest));
}
stored.set('list', { mediaType: 'application/json', body: JSON.stringify({ name: 'charts/pools', tags }) });

async function answer(request) {
  const name = basename(new URL(request.url, 'http://localhost').pathname);
  if (request.url.startsWith('/v2/')) return stored.get(name);
  if (!request.url.startsWith('/git/'))
    return existsSync(join(folder, name)) && { body: readFileSync(join(folder, name)) };
  const isOffer = name === 'refs';
  const args = ['upload-pack', '--stateless-rpc', ...(isOffer ? ['--advertise-refs'] : []), join(folder, 'repo')];
  const env = { ...process.env, GIT_PROTOCOL: 'version=2' };
  const { stdout } = spawnSync('git', args, { input: await buffer(request), env });
  return { mediaType: `application/x-git-upload-pack-${isOffer ? 'advertisement' : 'result'}`, body: stdout };
}

const server = createServer(async (request, response) => {
  const found = await answer(request);
  if (!found) return response.writeHead(404).end();
  const { mediaType = 'application/octet-stream', body, digest } = found;
  const headers = { 'Content-Type': mediaType, 'Content-Length': Buffer.byteLength(body) };
  response.writeHead(200, { ...headers, ...(digest && { 'Docker-Content-Digest': digest }) }).end(body);
});
server.listen(0, '127.0.0.1', () =>
  console.log(JSON.stringify({ port: server.address().port, latest: stored.get(tags.at(-1)).digest })),
);
// Ends with the test that started it.
process.stdin.resume().on('end', () => process.exit());
