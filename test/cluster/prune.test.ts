import { once } from 'node:events';
import { chmodSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describeCluster } from '../support/cluster.js';
import { chartOf, helmWithPlugin } from '../support/helm.js';
import { configMap, job, mounting } from '../support/jobs.js';
import { PROGRAMS, ROOT, scratch, succeed, talosHash } from '../support/programs.js';
import { GROUP, liveDeployment, objectsOf, ofKind, stream, template } from '../support/streams.js';

const EXAMPLE = objectsOf(readFileSync(join(ROOT, 'examples/prune-cronjob.yaml'), 'utf8'));
const EAGER = ['--min-age=0', '--keep-last=0', '--yes'];
const TALOS = { apiVersion: `${GROUP}/v1alpha3`, kind: 'TalosConfigTemplate' };
const METAL = { apiVersion: 'infrastructure.cluster.x-k8s.io/v1alpha3', kind: 'MetalMachineTemplate' };

const managed = (name, type = TALOS, labels = {}) => ({
  ...type,
  metadata: { name, labels: { 'talos-hash/managed': 'true', ...labels } },
  spec: { template: { spec: { generateType: 'worker' } } },
});
const refIn = (layout, name, { apiVersion, kind } = TALOS) =>
  layout === 'v1beta1' ? { apiVersion, kind, name } : { apiGroup: apiVersion.split('/')[0], kind, name };
const pool = (kind, name, configRef, layout = 'v1beta1') => ({
  apiVersion: `cluster.x-k8s.io/${layout}`,
  kind,
  metadata: { name },
  spec: {
    clusterName: 'c',
    ...(kind !== 'MachinePool' && { selector: { matchLabels: { a: 'b' } } }),
    template: {
      spec: { clusterName: 'c', bootstrap: { configRef }, infrastructureRef: refIn(layout, 'other', METAL) },
    },
  },
});
const liveJob = (script, options) =>
  JSON.parse(job(script, { ...options, pod: { restartPolicy: 'Never', ...options.pod } }));
const left = (namespace) => namespace.list('talosconfigtemplates').map(({ metadata }) => metadata.name);

/** Runs the real kubectl behind a wrapper that logs. `before` is [pattern, n, shell]: run ahead of the nth such call. */
function prune({ env }, args, { before: [pattern, nth, action] = ['^$', 1, ':'], files = {} } = {}) {
  const folder = scratch({
    ...files,
    calls: '',
    kubectl: `#!/bin/sh
cd "$(dirname "$0")"
kubectl() { '${PROGRAMS.kubectl}' "$@"; }
echo "$*" >>calls
if echo "$*" | grep -q '${pattern}' && [ "$(grep -c '${pattern}' calls)" = ${nth} ]; then { ${action}; } </dev/null >/dev/null || exit 9; fi
kubectl "$@"
`,
  });
  chmodSync(join(folder, 'kubectl'), 0o755);
  const result = talosHash(['prune', '--format=json', ...args], '', {
    env: { ...env, KUBECTL_BIN: join(folder, 'kubectl') },
  });
  const report = result.stdout ? JSON.parse(result.stdout) : undefined;
  const verdicts = Object.fromEntries(
    (report?.templates ?? []).map(({ name, action, reasons }) => [
      name,
      `${action}: ${reasons.map(({ code }) => code).join(' ')}`,
    ]),
  );
  return { ...result, report, verdicts, calls: readFileSync(join(folder, 'calls'), 'utf8').trim().split('\n') };
}

function filled(cluster, objects) {
  const namespace = cluster.namespace();
  succeed(namespace.apply(objects));
  return namespace;
}

function testConsumers(cluster, layout) {
  test('a consumer of each kind keeps its template, and only the unused ones go', () => {
    const old = layout === 'v1beta1';
    const full = (name, type = TALOS) => ({ ...type, name });
    const ref = (name) => refIn(layout, name);
    const core = (kind, spec) => ({ apiVersion: `cluster.x-k8s.io/${layout}`, kind, metadata: { name: 'x' }, spec });
    const remediation = (name) =>
      old ? { remediationTemplate: full(name, METAL) } : { remediation: { templateRef: full(name, METAL) } };
    const part = (name, type) => ({ [old ? 'ref' : 'templateRef']: full(name, type) });
    const infrastructure = part('other', METAL);
    const parts = { bootstrap: part('class'), infrastructure };
    const worker = { class: 'w', ...(old ? { template: parts } : parts) };
    const cron = { schedule: '0 0 * * *', jobTemplate: { spec: liveJob('kubectl get tct/cron', {}).spec } };
    const namespace = filled(cluster, [
      ...'md ms mp class afar inline mounted cron afar-job unused'.split(' ').map((name) => managed(name)),
      ...'plane check topology unused-metal'.split(' ').map((name) => managed(name, METAL)),
      managed('owned', TALOS, { 'topology.cluster.x-k8s.io/owned': '' }),
      { ...managed('foreign'), metadata: { name: 'foreign' } },
      pool('MachineDeployment', 'unused', ref('md'), layout),
      pool('MachineSet', 'x', ref('ms'), layout),
      ...(old ? [] : [pool('MachineSet', 'near', ref('afar'), layout)]),
      pool('MachinePool', 'x', ref('mp'), layout),
      core('ClusterClass', { infrastructure, controlPlane: infrastructure, workers: { machineDeployments: [worker] } }),
      core('MachineHealthCheck', { clusterName: 'c', selector: { matchLabels: { a: 'b' } }, ...remediation('check') }),
      core('Cluster', {
        topology: {
          ...(old ? { class: 'x' } : { classRef: { name: 'x' } }),
          version: 'v1.34.0',
          controlPlane: { [old ? 'machineHealthCheck' : 'healthCheck']: remediation('topology') },
        },
      }),
      {
        ...core('TalosControlPlane', { infrastructureTemplate: full('plane', METAL) }),
        apiVersion: 'controlplane.cluster.x-k8s.io/v1alpha3',
      },
      liveJob('kubectl get talosconfigtemplate inline', { name: 'a' }),
      liveJob('', { name: 'b', ...mounting() }),
      JSON.parse(configMap({ 'run.sh': 'kubectl get talosconfigtemplate mounted' })),
      { apiVersion: 'batch/v1', kind: 'CronJob', metadata: { name: 'c' }, spec: cron },
    ]);
    const other = filled(cluster, [
      managed('elsewhere'),
      // Only v1beta1 can refer to another namespace.
      ...(old ? [pool('MachineSet', 'far', { ...full('afar'), namespace: namespace.name })] : []),
      pool('MachineSet', 'namesake', ref('unused'), layout),
      liveJob('', mounting()),
      JSON.parse(configMap({ 'run.sh': `kubectl -n ${namespace.name} get talosconfigtemplate afar-job` })),
    ]);
    const { verdicts, report, status, stderr } = prune(namespace, EAGER);
    const all = (names, verdict) => Object.fromEntries(names.split(' ').map((name) => [name, verdict]));
    expect([status, stderr.match(/^Deleted .*/gm).length]).toEqual([0, 2]);
    expect(verdicts).toEqual({
      ...all('md ms mp class afar plane check topology', 'keep: referenced'),
      ...all('inline mounted cron afar-job', 'keep: named-by-job'),
      ...all('unused unused-metal', 'deleted: unused'),
      owned: 'keep: topology-owned',
    });
    expect(report).toMatchObject({ context: 'test', namespace: namespace.name, sawAllNamespaces: true, error: null });
    expect(left(namespace).join(' ')).toBe('afar afar-job class cron foreign inline md mounted mp ms owned');
    expect(prune(namespace, ['-A', ...EAGER]).verdicts).toMatchObject({ afar: 'keep: referenced' });
    expect(left(other)).toEqual([]);
  });
}

describeCluster('prune, v1beta2', { layout: 'v1beta2' }, (cluster) => testConsumers(cluster, 'v1beta2'));

describeCluster('prune, v1beta1', { programs: ['helm3', 'helm4'] }, (cluster) => {
  testConsumers(cluster, 'v1beta1');

  test('deletes nothing without --yes, and nothing young by default', () => {
    const namespace = filled(cluster, [managed('a')]);
    const env = { ...namespace.env, KUBECTL_BIN: PROGRAMS.kubectl };
    expect(succeed(talosHash(['prune', '--min-age=0', '--keep-last=0'], '', { env }))).toMatch(
      /^would delete {2}TalosConfigTemplate test-\d+\/a {2}unused, .*\n\n1 to delete, 0 to keep\. .* --yes/,
    );
    expect(prune(namespace, ['--yes']).verdicts).toEqual({ a: 'keep: too-young keep-last' });
    expect(left(namespace)).toEqual(['a']);
  });

  test.each(['helm3', 'helm4'])('follows a %s release, under exactly the Role of the example', async (version) => {
    const namespace = filled(cluster, EXAMPLE);
    const account = await namespace.as('talos-hash-prune');
    const helm = helmWithPlugin(version, namespace.env);
    // No pool names `spare`, so only the manifest can keep it.
    const chart = (talos, more = {}) => chartOf({ 'a.yaml': template({ name: 'spare', version: talos }), ...more });
    const deploy = (talos) => {
      const known = left(namespace);
      succeed(helm.hashed('upgrade', '--install', 'r', chart(talos)));
      return left(namespace).find((name) => !known.includes(name));
    };
    const a = deploy('v1.9');
    // Creation times count whole seconds.
    await sleep(1000);
    const b = deploy('v1.10');
    const refused = { 'b.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: Not_Valid}\n' };
    expect(helm.hashed('upgrade', 'r', chart('v1.10', refused)).status).toBe(1);
    expect(prune(account, EAGER).verdicts[a]).toBe('keep: release-unsettled');

    const c = deploy('v1.11');
    const carried = template({ name: a, version: 'v1.9', metadata: 'annotations: {talos-hash/carried: "true"}' });
    const labelled = carried.replace('metadata:', 'metadata:\n  labels: {talos-hash/managed: "true"}');
    const manifest = succeed(helm.plain('get', 'manifest', 'r'));
    succeed(helm.plain('upgrade', 'r', chartOf({ 'a.yaml': manifest, 'b.yaml': labelled })));

    const { args } = ofKind(EXAMPLE, 'CronJob')[0].spec.jobTemplate.spec.template.spec.containers[0];
    const own = args.slice(1).map((arg) => arg.replace('$(NAMESPACE)', namespace.name));
    const { verdicts, report, status } = prune(account, [...own, '--min-age=0', '--keep-last=1']);
    expect(verdicts).toEqual({ [a]: 'deleted: unused', [b]: 'keep: keep-last', [c]: 'keep: in-release' });
    expect([status, report.sawAllNamespaces, left(namespace)]).toEqual([0, false, [b, c].sort()]);
    succeed(helm.hashed('upgrade', 'r', chart('v1.11')));

    const record = ['secret', 'sh.helm.release.v1.r.v6'];
    succeed(namespace.kubectl('label', ...record, '--overwrite', 'status=pending-upgrade'));
    expect(prune(account, EAGER).verdicts[b]).toBe('keep: release-unsettled');
    const garbage = { metadata: { labels: { status: 'deployed' } }, data: { release: btoa('hunter2') } };
    succeed(namespace.kubectl('patch', ...record, `--patch=${JSON.stringify(garbage)}`));
    const unreadable = prune(account, EAGER);
    expect(unreadable.verdicts).toEqual({ [b]: 'keep: release-unreadable', [c]: 'keep: release-unreadable' });
    expect(unreadable.stdout + unreadable.stderr).not.toContain('hunter2');
  });

  test('reads a release that is stored in ConfigMaps of another namespace', () => {
    const [home, target] = [cluster.namespace(), cluster.namespace()];
    const helm = helmWithPlugin('helm3', { ...home.env, HELM_DRIVER: 'configmap' });
    for (const version of ['v1.10', 'v1.11'])
      succeed(helm.hashed('upgrade', '-i', 'r', chartOf({ 'a.yaml': template({ namespace: target.name, version }) })));
    expect(Object.values(prune(target, EAGER).verdicts)).toEqual(['keep: in-release', 'deleted: unused']);
  });

  test('deletes nothing when any one rule of the Role is missing, or with -A', async () => {
    const namespace = filled(cluster, [...EXAMPLE, managed('a')]);
    const [role] = ofKind(EXAMPLE, 'Role');
    expect(prune(await namespace.as('talos-hash-prune'), ['-A', ...EAGER]).status).toBe(2);
    for (const denied of ['controlplane.cluster.x-k8s.io', 'cronjobs', 'secrets', 'delete']) {
      const without = (key, value) => (Array.isArray(value) ? value.filter((each) => each !== denied) : value);
      const rules = JSON.parse(JSON.stringify(role.rules), without).filter(({ verbs }) => verbs.length > 0);
      succeed(namespace.apply([{ ...role, rules }]));
      const { status, stderr } = prune(await namespace.as('talos-hash-prune'), EAGER);
      expect([denied, status, stderr]).toEqual([denied, 2, expect.stringContaining('Forbidden')]);
    }
    expect(left(namespace)).toEqual(['a']);
  });

  test('spares what gains a consumer, or is recreated, between the two checks', () => {
    const namespace = filled(cluster, [managed('gains'), managed('again'), managed('goes'), managed('went')]);
    const files = { 'new.yaml': stream(liveDeployment({ ref: 'gains' }), `${JSON.stringify(managed('again'))}\n`) };
    const action = 'kubectl delete talosconfigtemplates again went --wait=false && kubectl create -f new.yaml';
    expect(prune(namespace, EAGER, { before: ['api-resources', 2, action], files }).verdicts).toEqual({
      gains: 'keep: referenced',
      again: 'keep: changed',
      goes: 'deleted: unused',
      went: 'gone: changed',
    });
    expect(left(namespace)).toEqual(['again', 'gains']);
  });

  test('restores what came back into use as it was deleted, with the Role of the example', async () => {
    const original = managed('back');
    original.metadata.annotations = { 'talos-hash/source-name': 'b' };
    const namespace = filled(cluster, [...EXAMPLE, original, managed('goes')]);
    const action = `kubectl --kubeconfig=${namespace.env.KUBECONFIG} create -f pool.yaml`;
    const { status, verdicts, stderr } = prune(await namespace.as('talos-hash-prune'), EAGER, {
      before: ['delete --raw', 1, action],
      files: { 'pool.yaml': liveDeployment({ ref: 'back' }) },
    });
    expect([status, verdicts]).toEqual([0, { back: 'restored: referenced', goes: 'deleted: unused' }]);
    expect(namespace.list('talosconfigtemplates')).toMatchObject([original]);
    expect(stderr).toMatch(/can create no more machines\.\nDeleting /);
  });

  test('has said what it deleted when it is killed', () => {
    const namespace = filled(cluster, [managed('a'), managed('b')]);
    const { status, stderr } = prune(namespace, EAGER, { before: ['delete --raw', 2, 'kill -9 $PPID; false'] });
    expect([status, stderr.match(/^Deleted .*\/(.)$/m)[1], left(namespace)]).toEqual([null, 'a', ['b']]);
  });

  test('the server refuses to delete what was recreated or edited after the second check', () => {
    const namespace = filled(cluster, [managed('again'), managed('edited'), managed('went')]);
    const files = { 'new.json': JSON.stringify(managed('again')) };
    const action = `kubectl delete talosconfigtemplates again went --wait=false && kubectl create -f new.json &&
      kubectl annotate talosconfigtemplate edited x=y`;
    const { status, verdicts } = prune(namespace, EAGER, { before: ['delete --raw', 1, action], files });
    expect(verdicts).toEqual({ again: 'keep: changed', edited: 'keep: changed', went: 'gone: changed' });
    expect([status, left(namespace)]).toEqual([0, ['again', 'edited']]);
  });

  test.each([
    ['from the start', 'api-resources', 1, {}],
    ['at the second check', 'api-resources', 2, { a: 'keep: stopped' }],
    ['at the deletion', 'delete --raw', 1, { a: 'unknown: stopped' }],
  ])('deletes nothing with the server gone %s', async (_, pattern, nth, verdicts) => {
    const namespace = filled(cluster, [managed('a')]);
    // The other tests still need the server, so kubectl is sent to a port of ours that has just been closed.
    const listener = createServer().listen(0, '127.0.0.1');
    await once(listener, 'listening');
    const config = JSON.parse(readFileSync(namespace.env.KUBECONFIG, 'utf8'));
    const own = join(scratch({ config: JSON.stringify(config) }), 'config');
    config.clusters[0].cluster.server = `https://127.0.0.1:${listener.address().port}`;
    await once(listener.close(), 'close');
    const result = prune({ env: { ...namespace.env, KUBECONFIG: own } }, EAGER, {
      before: [pattern, nth, 'cp gone "$KUBECONFIG"'],
      files: { gone: JSON.stringify(config) },
    });
    expect([result.status, result.verdicts, left(namespace)]).toEqual([2, verdicts, ['a']]);
    expect(result.stderr).toContain('refused');
  });

  test('makes as many calls for five pools as for one', () => {
    const [few, many] = [1, 5].map((count) => {
      // A Job that mounts a ConfigMap, in any namespace, costs each check one call.
      const namespace = filled(cluster, [managed('old'), liveJob('', mounting())]);
      const pools = Array.from({ length: count }, (_, index) => `p${index}`);
      const text = stream(...pools.flatMap((name) => [template({ name }), liveDeployment({ name })]));
      const helm = helmWithPlugin('helm3', namespace.env);
      succeed(helm.hashed('install', 'r', chartOf({ 'a.yaml': text })));
      return prune(namespace, EAGER);
    });
    const used = Object.values(many.verdicts).filter((verdict) => verdict === 'keep: referenced in-release');
    expect([used.length, many.verdicts.old]).toEqual([5, 'deleted: unused']);
    expect([few.calls.length, many.calls.length]).toEqual([14, 14]);
  });
});
