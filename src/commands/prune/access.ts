import { ownerOf } from '../../pools/prune/releases.js';
import type { Access, Removal } from './sweep.js';
import { configMapsOf, isWorkload } from '../../pools/prune/uses.js';
import { isManagedTemplate, type Survey } from '../../pools/prune/judge.js';
import { unique } from '../../base/collections.js';
import { UsageError } from '../../base/errors.js';
import { isObject, listAt, stringAt, type Json } from '../../base/json.js';
import { describe, isClusterApiGroup, liveResource, type Resource } from '../../kube/resource.js';
import { ALL_NAMESPACES, type ApiType, type Cluster, type Scope } from '../../adapters/kubectl.js';
import { listReleases } from '../../helm/records.js';

interface Listing {
  objects: Resource[];
  everywhere: boolean;
}

/** kubectl's warnings and log lines, which come beside any result. */
const CHATTER = /^(Warning: |[IWE]\d{4} |$)/;

function required(types: readonly ApiType[], ...names: string[]): ApiType[] {
  return names.map((name) => {
    const type = types.find((each) => each.name === name);
    if (!type) throw new UsageError(`the cluster does not serve ${name}, so prune cannot tell what is in use`);
    return type;
  });
}

/** All of `scope`, and as much of the other namespaces as this account may see. */
async function listWidely(cluster: Cluster, types: readonly ApiType[], scope: Scope): Promise<Listing> {
  if (scope === ALL_NAMESPACES) return { objects: await cluster.list(types, scope), everywhere: true };
  const names = types.map(({ name }) => name).join(',');
  const { succeeded, stdout, stderr } = await cluster.tryKubectl(['get', names, '--all-namespaces', '--output=json']);
  const errors = stderr.split(/\r?\n/).filter((line) => !CHATTER.test(line));
  const onlyForbidden = errors.length > 0 && errors.every((line) => line.startsWith('Error from server (Forbidden)'));
  if (!succeeded && !onlyForbidden) throw new UsageError(`kubectl get failed:\n${stderr.trim()}`);
  // kubectl prints the types that it could list, even when others were forbidden.
  const seen = listAt(JSON.parse(succeeded ? stdout : stdout || 'null') as Json, 'items')
    .filter(isObject)
    .map(liveResource);
  if (succeeded) return { objects: seen, everywhere: true };
  const others = seen.filter(({ namespace }) => namespace !== scope);
  return { objects: [...others, ...(await cluster.list(types, scope))], everywhere: false };
}

/** ConfigMaps can be large, so they are listed no more widely than the Jobs call for. */
async function listScripts(
  cluster: Cluster,
  types: readonly ApiType[],
  scope: Scope,
  objects: readonly Resource[],
): Promise<Listing> {
  const readers = objects.filter((each) => isWorkload(each) && configMapsOf(each).length > 0);
  const configMaps = required(types, 'configmaps');
  if (readers.some(({ namespace }) => namespace !== scope)) return listWidely(cluster, configMaps, scope);
  return { objects: readers.length > 0 ? await cluster.list(configMaps, scope) : [], everywhere: true };
}

async function survey(cluster: Cluster, types: readonly ApiType[], scope: Scope): Promise<Survey> {
  required(types, 'machinedeployments.cluster.x-k8s.io', 'machinesets.cluster.x-k8s.io');
  const users = [
    ...types.filter(({ group }) => isClusterApiGroup(group)),
    ...required(types, 'jobs.batch', 'cronjobs.batch'),
  ];
  const { objects, everywhere } = await listWidely(cluster, users, scope);
  const templates = objects.filter(
    (each) => isManagedTemplate(each) && (scope === ALL_NAMESPACES || each.namespace === scope),
  );
  const scripts = await listScripts(cluster, types, scope, objects);

  // Releases come last: Helm records a revision before it applies anything, so no upgrade slips between two listings.
  const homes: Scope[] =
    scope === ALL_NAMESPACES ? [scope] : unique([scope, ...templates.map((each) => ownerOf(each)?.namespace ?? scope)]);
  const stores = required(types, 'secrets', 'configmaps');
  const releases = await Promise.all(homes.map((home) => listReleases(cluster, stores, home)));
  return {
    templates,
    objects: [...objects, ...scripts.objects],
    releases: releases.flat(),
    sawAllNamespaces: everywhere && scripts.everywhere,
  };
}

/** `kubectl delete` has no flag for preconditions, hence the raw request. */
async function remove(cluster: Cluster, types: readonly ApiType[], template: Resource): Promise<Removal> {
  const type = types.find(({ group, kind }) => group === template.group && kind === template.kind);
  const [uid, resourceVersion] = ['uid', 'resourceVersion'].map((key) => stringAt(template.value, 'metadata', key));
  const { namespace, name } = template;
  if (!type || !uid || !namespace || !name) throw new UsageError(`cannot identify ${describe(template)} to delete it`);
  const path = `/apis/${type.apiVersion}/namespaces/${namespace}/${type.plural}/${encodeURIComponent(name)}`;
  const options = { apiVersion: 'v1', kind: 'DeleteOptions', preconditions: { uid, resourceVersion } };
  const { succeeded, stderr } = await cluster.tryKubectl(
    ['delete', `--raw=${path}`, '--filename=-'],
    JSON.stringify(options),
  );
  if (succeeded) return 'deleted';
  if (stderr.includes('Error from server (Conflict)')) return 'changed';
  if (stderr.includes('Error from server (NotFound)') && stderr.includes(`"${name}"`)) return 'gone';
  throw new UsageError(`deleting ${describe(template)} failed:\n${stderr.trim()}`);
}

export function accessTo(cluster: Cluster, scope: Scope): Access {
  let types: ApiType[] = [];
  return {
    survey: async () => survey(cluster, (types = await cluster.types()), scope),
    remove: (template) => remove(cluster, types, template),
    now: Date.now,
  };
}
