// Has Sidero's real bootstrap provider make machine configs, and compares `preview` with them.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { preview } from '../../../src/commands/preview/preview.js';
import { CATALOGUE } from '../../../src/lib/findings/catalogue.js';
import { succeed } from '../programs.js';
import { documentsOf } from '../talosctl.js';

/** The release that the tests are written for. */
const PROVIDER_VERSION = '0.6.12';
const CORE = 'cluster.x-k8s.io/v1beta2';
const BOOTSTRAP = 'bootstrap.cluster.x-k8s.io/v1alpha3';

export const talosConfig = (spec, metadata = { name: 'w' }) => ({
  apiVersion: BOOTSTRAP,
  kind: 'TalosConfig',
  metadata,
  spec,
});

/** Repeats `look` until it gives something. */
export async function eventually(what, look) {
  for (const deadline = Date.now() + 300_000; Date.now() < deadline; await sleep(500)) {
    const found = look();
    if (found) return found;
  }
  throw new Error(`gave up waiting for ${what}`);
}

/** The text of the bootstrap Secret that has this name. */
export function bootstrapDataIn(site, name) {
  const { data } = site.call('GET', `/api/v1/namespaces/${site.name}/secrets/${name}`);
  return Buffer.from(data.value, 'base64').toString();
}

function verdictOn(site, { status = {} }) {
  if (status.ready) return () => ({ text: bootstrapDataIn(site, status.dataSecretName) });
  const failure = status.conditions?.find(({ reason }) => reason === 'DataSecretGenerationFailed');
  // A panic leaves no error behind, so the provider notes that it has seen the config, and nothing else.
  return (failure || status.observedGeneration) && (() => ({ refusal: failure?.message ?? 'panic' }));
}

async function resultsInOneCluster(cluster, specs) {
  const site = cluster.namespace();
  const spec = { controlPlaneEndpoint: { host: '127.0.0.1', port: 6443 } };
  const controlPlaneRef = { apiGroup: 'controlplane.cluster.x-k8s.io', kind: 'HostedControlPlane', name: 'c' };
  const hosted = { apiVersion: `${controlPlaneRef.apiGroup}/v1alpha3`, kind: controlPlaneRef.kind, spec: {} };
  const named = { metadata: { name: 'c' } };
  succeed(
    site.apply([
      { ...hosted, ...named },
      { apiVersion: CORE, kind: 'Cluster', ...named, spec: { ...spec, controlPlaneRef } },
    ]),
  );
  await eventually('the Cluster', () => site.list('clusters')[0].status?.initialization?.infrastructureProvisioned);

  const post = (plural, object) =>
    site.call('POST', `/apis/${object.apiVersion}/namespaces/${site.name}/${plural}`, object);
  for (const [index, each] of specs.entries()) {
    const name = `m${index}`;
    // Cluster API leaves a paused Machine alone, and the provider does not mind.
    const { metadata } = post('machines', {
      apiVersion: CORE,
      kind: 'Machine',
      metadata: { name, annotations: { 'cluster.x-k8s.io/paused': '' } },
      spec: {
        clusterName: 'c',
        version: 'v1.34.1',
        bootstrap: { configRef: { apiGroup: BOOTSTRAP.split('/')[0], kind: 'TalosConfig', name } },
        infrastructureRef: { apiGroup: 'infrastructure.cluster.x-k8s.io', kind: 'MetalMachine', name },
      },
    });
    const ownerReferences = [{ apiVersion: CORE, kind: 'Machine', name, uid: metadata.uid }];
    post('talosconfigs', talosConfig(each, { name, ownerReferences }));
  }
  const verdicts = await eventually('the provider', () => {
    const all = new Map(site.list('talosconfigs').map((config) => [config.metadata.name, verdictOn(site, config)]));
    return [...all.values()].every(Boolean) && all;
  });
  const results = specs.map((_, index) => verdicts.get(`m${index}`)());
  // The provider would try those that it refuses for ever.
  site.call('DELETE', `/apis/${BOOTSTRAP}/namespaces/${site.name}/talosconfigs`);
  return results;
}

/** For each spec, `{text}` from the bootstrap Secret of a Machine, or the provider's `{refusal}`. */
export async function providerResults(cluster, specs) {
  // A Cluster's secrets are made for its first config, and differ in how etcd is encrypted before Talos 1.3.
  const isEarly = ({ talosVersion = '' }) => /^v?(0\.|1\.[0-2]\b)/.test(talosVersion);
  const results = new Map();
  for (const era of [specs.filter(isEarly), specs.filter((spec) => !isEarly(spec))]) {
    const found = era.length > 0 ? await resultsInOneCluster(cluster, era) : [];
    era.forEach((spec, index) => results.set(spec, found[index]));
  }
  return specs.map((spec) => results.get(spec));
}

/**
 * The same, but a Secret that Talos cannot parse is a refusal too. The provider does not always parse what it writes,
 * so each Secret that `isDoubted` by its index goes back to it as `data`.
 */
export async function nodeResults(cluster, specs, isDoubted) {
  const results = await providerResults(cluster, specs);
  const unparsed = results.filter(({ text }, index) => text && isDoubted(index));
  const again = unparsed.map(({ text }) => ({ generateType: 'none', data: text }));
  const parsed = await providerResults(cluster, again);
  return results.map((result) =>
    parsed[unparsed.indexOf(result)]?.refusal ? parsed[unparsed.indexOf(result)] : result,
  );
}

/** What `preview` prints, whatever the rules make of it: `{text}`, or a `{refusal}` if a step fails. */
export function previewResult(input, template?) {
  const ignore = Object.keys(CATALOGUE).filter((code) => !CATALOGUE[code].cannotBeIgnored);
  const options = { ignore, showSecrets: true, providerVersion: PROVIDER_VERSION };
  const { text, findings } = preview({ input, options, template, server: undefined });
  const refusal = text ? /^# INCOMPLETE.*/m.exec(text)?.[0] : findings[0].message;
  return refusal ? { refusal } : { text };
}

function differences(ours, theirs, path) {
  if (ours === '<generated>' && typeof theirs === 'string' && theirs !== '') return [];
  // Talos spells a duration or a size in its own way: 2m0s and 10 GB.
  if (/([tT]imeout|size)$/.test(path) && ours === theirs?.replace?.(/(?<=\dm)0s$| /, '')) return [];
  const isAlike = [ours, theirs].every((each) => each && typeof each === 'object');
  if (!isAlike || Array.isArray(ours) !== Array.isArray(theirs))
    return isDeepStrictEqual(ours, theirs) ? [] : [`${path}: ${JSON.stringify(ours)} / ${JSON.stringify(theirs)}`];
  return Object.keys({ ...ours, ...theirs }).flatMap((key) => differences(ours[key], theirs[key], `${path}/${key}`));
}

/** Each way in which two results differ, ours first. */
export function disagreements(ours, theirs) {
  if (ours.text && theirs.text) return differences(documentsOf(ours.text), documentsOf(theirs.text), '');
  return ours.refusal && theirs.refusal ? [] : [`only one refuses: ${ours.refusal ?? `provider: ${theirs.refusal}`}`];
}
