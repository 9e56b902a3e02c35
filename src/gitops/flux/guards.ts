import { groupBy, unique } from '../../lib/collections.js';
import { listAt, startsWith, type Path } from '../../lib/json.js';
import { escapeRegExp } from '../../lib/text.js';
import { BOOTSTRAP_CONSUMERS, isClusterClass, isWorkerPool, TEMPLATE_CONSUMERS } from '../../capi/kinds.js';
import { WORKER_LISTS } from '../../capi/topology.js';
import { CONTROL_PLANE_GROUP, isClusterApiGroup } from '../../lib/kube/groups.js';
import { podTemplatePath } from '../../naming/jobs/containers.js';
import { groupOf } from '../../lib/kube/identity.js';
import { findReferences } from '../../lib/kube/references.js';
import { ANNOTATION, OWN_API_VERSION, type Place, type Resource } from '../../lib/kube/resource.js';
import type { Link, Renaming } from '../../render/renaming.js';
import { readSharedPatches } from '../../render/shared-patches.js';
import { SIDERO_GROUP } from '../../talos/config-specs.js';

/** Regular expressions, as in a kustomize target. */
export interface KindPattern {
  group: string;
  kind: string;
}

/** The kinds for which a new object must fail the build: it may be a template, refer to one, or need a shared patch. */
export function watchedKinds({ options, templates, resources }: Renaming): KindPattern[] {
  const { kinds } = options;
  const onlyBootstrap = kinds.every((kind) => kind.endsWith('ConfigTemplate'));
  const consumers = onlyBootstrap ? BOOTSTRAP_CONSUMERS : TEMPLATE_CONSUMERS;
  const patched = unique(readSharedPatches(resources).patches.flatMap((patch) => patch.kinds))
    .filter((kind) => !kinds.includes(kind))
    .sort();
  return [
    { group: String.raw`.+\.cluster\.x-k8s\.io`, kind: kinds.map((kind) => kind.replaceAll('*', '.*')).join('|') },
    { group: String.raw`cluster\.x-k8s\.io`, kind: consumers.join('|') },
    ...(onlyBootstrap ? [] : [{ group: escapeRegExp(CONTROL_PLANE_GROUP), kind: '.*ControlPlane' }]),
    // A chart may put a hash in its Job's name, and kustomize would ignore our patch for the old name.
    ...(templates.some(({ resource }) => resource.host) ? [{ group: 'batch', kind: 'Job|CronJob' }] : []),
    ...patched.map((kind) => ({
      group: kind.startsWith('Server') ? escapeRegExp(SIDERO_GROUP) : String.raw`.+\.cluster\.x-k8s\.io`,
      kind,
    })),
    { group: groupOf(OWN_API_VERSION), kind: '.*' },
  ];
}

export function isWatched({ group, kind }: Resource, patterns: readonly KindPattern[]): boolean {
  return patterns.some(
    (pattern) => new RegExp(`^(${pattern.group})$`).test(group) && new RegExp(`^(${pattern.kind})$`).test(kind),
  );
}

function linkPlaces({ resource, path, via }: Link): Place[] {
  if (via === 'rule') return [{ resource, path: path.slice(0, 2) }];
  // Not the apiVersion, which has no bearing on which object is meant.
  return via === 'object' ? ['kind', 'name', 'namespace'].map((key) => ({ resource, path: path.with(-1, key) })) : [];
}

/** A renamed Job's name is a hash of its whole pod template. Of any other workload, only what feeds a script matters. */
function workloadPlaces(resource: Resource, isRenamed: boolean): Place[] {
  const template = podTemplatePath(resource) ?? [];
  if (isRenamed) return [{ resource, path: template }];
  const inContainers = ['initContainers', 'containers'].flatMap((list) =>
    listAt(resource.value, ...template, 'spec', list).flatMap((_, index) =>
      ['command', 'args', 'env', 'envFrom', 'volumeMounts'].map((key) => ['spec', list, index, key]),
    ),
  );
  return [['spec', 'volumes'], ...inContainers].map((path) => ({ resource, path: [...template, ...path] }));
}

/** Drops duplicates, and each path that lies inside another. */
export function outermost(paths: readonly Path[]): Path[] {
  return paths.filter(
    (path, index) => !paths.some((other, at) => startsWith(path, other) && (other.length < path.length || at < index)),
  );
}

/** For each document, the fields whose change would make the patches wrong. */
export function guardedPaths(renaming: Renaming): Map<Resource, Path[]> {
  const renamedJobs = new Set(renaming.jobs.map(({ resource }) => resource));
  const involved = new Set([
    ...renaming.templates.flatMap(({ resource }) => resource.host?.workload ?? []),
    ...renaming.links.flatMap(({ resource, via }) => resource.host?.workload ?? (via === 'command' ? resource : [])),
    ...renamedJobs,
  ]);
  // A command in a mounted script belongs to the ConfigMap, so that counts as well as the workload.
  const scripts = renaming.scripts.filter(
    ({ container, host }) => involved.has(container.workload) || involved.has(host.resource),
  );
  const places: Place[] = [
    ...renaming.templates.flatMap(({ resource, managed }) => [
      { resource, path: ['metadata', 'annotations', ANNOTATION.skip] },
      ...(managed ? [{ resource, path: ['spec'] }] : []),
    ]),
    ...renaming.links.flatMap(linkPlaces),
    ...renaming.patchOrder.inputs,
    ...renaming.templates.flatMap(({ resource }) => resource.host ?? []),
    ...scripts.flatMap(({ container: { workload }, inputs }) => [
      ...workloadPlaces(workload, renamedJobs.has(workload)),
      ...inputs,
    ]),
    // A pool that uses no template today, or another kind, may be pointed at one of ours.
    ...renaming.resources
      .filter(isWorkerPool)
      .map((resource) => ({ resource, path: ['spec', 'template', 'spec', 'bootstrap', 'configRef', 'kind'] })),
    ...renaming.resources
      .filter(({ group }) => isClusterApiGroup(group))
      .flatMap((resource) => findReferences(resource))
      .filter(({ path }) => path.includes('bootstrap'))
      .map(({ resource, path }) => ({ resource, path: path.with(-1, 'kind') })),
  ];
  const ofDocuments = groupBy(
    places.filter(({ resource }) => !resource.host),
    ({ resource }) => resource,
  );
  return new Map([...ofDocuments].map(([resource, own]) => [resource, outermost(own.map(({ path }) => path))]));
}

/** Lists whose length is guarded, since a new item would refer to a template too. */
export function countedLists(resource: Resource): Path[] {
  return isClusterClass(resource) ? WORKER_LISTS.map(({ list }) => ['spec', 'workers', list]) : [];
}
