import { groupBy } from '../../lib/collections.js';
import { stringAt } from '../../lib/json.js';
import type { Problem } from '../../lib/findings/finding.js';
import { isHook, type Resource } from '../../lib/kube/resource.js';
import type { PostRenderStrategy } from './release.js';

/** An object's identity for kustomize. Helm allows a hook to have the same one as another object. */
function kustomizeId({ value, kind, name }: Resource): string {
  return [stringAt(value, 'apiVersion'), kind, stringAt(value, 'metadata', 'namespace') || 'default', name].join('/');
}

function duplicateProblem(resource: Resource, says: string): Problem {
  const fix = isHook(resource)
    ? 'set postRenderStrategy: nohooks in the HelmRelease, or give the hook another name in the chart.'
    : 'render it only once in the chart.';
  return { code: 'flux-namesake', resource, path: ['metadata', 'name'], says, fix };
}

function duplicatesBy(resources: readonly Resource[], key: (resource: Resource) => string): Resource[] {
  const named = resources.filter(({ name }) => name !== undefined);
  return [...groupBy(named, key).values()]
    .filter((same) => same.length > 1)
    .map((same) => same.find(isHook) ?? same[0]);
}

/** Objects that would be in one kustomize build twice. */
export function duplicateObjects(resources: readonly Resource[], strategy: PostRenderStrategy | undefined): Problem[] {
  const key = (resource: Resource): string => `${strategy === 'separate' && isHook(resource)} ${kustomizeId(resource)}`;
  return duplicatesBy(resources, key).map((resource) =>
    duplicateProblem(resource, 'shares its kind and name with another object, which kustomize refuses'),
  );
}

/** With the strategy `separate`, a hook is built on its own, but still gets the patches of an object with its name. */
export function patchedDuplicates(resources: readonly Resource[], patched: readonly Resource[]): Problem[] {
  const ids = new Set(patched.map(kustomizeId));
  return duplicatesBy(resources, kustomizeId)
    .filter((resource) => ids.has(kustomizeId(resource)))
    .map((resource) =>
      duplicateProblem(
        resource,
        'shares its kind and name with another object, and the patches for one would hit both',
      ),
    );
}
