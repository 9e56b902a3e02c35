// Empties an API server by way of etcd. Through the API it would take controllers that we do not run: nothing else
// lifts finalizers or removes a namespace.
const base64 = (text) => Buffer.from(text).toString('base64');

/** An API server acts on these with a delay, so undoing a change to one would race with the next test. */
const ADMISSION = /^\/registry\/(validating|mutating)/;
const DEFINITION = /^\/registry\/apiextensions\.k8s\.io\//;

async function call(etcdUrl, method, body) {
  // A connection that is kept would go stale while a test waits in spawnSync.
  const request = { method: 'POST', headers: { connection: 'close' }, body: JSON.stringify(body) };
  const response = await fetch(`${etcdUrl}/v3/kv/${method}`, request);
  if (!response.ok) throw new Error(`etcd: ${await response.text()}`);
  return response.json();
}

/** Every key, with the revision that last changed it. */
export async function snapshot(etcdUrl) {
  const everything = { key: base64('/registry/'), range_end: base64('/registry0'), keys_only: true };
  const { kvs } = await call(etcdUrl, 'range', everything);
  return new Map(kvs.map(({ key, mod_revision }) => [Buffer.from(key, 'base64').toString(), mod_revision]));
}

/**
 * Deletes all that was created since `before`, and gives the names of the CRDs among it. It gives nothing when that
 * would not make the server as good as new.
 */
export async function restore(etcdUrl, before) {
  const now = await snapshot(etcdUrl);
  const created = [...now.keys()].filter((key) => !before.has(key));
  const changed = [...before.keys()].filter((key) => now.get(key) !== before.get(key));
  if ([...created, ...changed].some((key) => ADMISSION.test(key))) return undefined;
  if (changed.some((key) => DEFINITION.test(key) || !now.has(key))) return undefined;
  const definitions = created.filter((key) => DEFINITION.test(key)).map((key) => key.split('/').pop());
  while (created.length > 0) {
    // etcd's limit for one transaction.
    const success = created.splice(0, 128).map((key) => ({ request_delete_range: { key: base64(key) } }));
    await call(etcdUrl, 'txn', { success });
  }
  return definitions;
}
