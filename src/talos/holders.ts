import { getIn, hasChildren, isObject, type Path } from '../base/json.js';
import { isProviderGroup } from '../capi/kinds.js';
import type { Resource } from '../kube/resource.js';

export const SIDERO_GROUP = 'metal.sidero.dev';
export const PATCHED_KINDS = ['TalosConfigTemplate', 'TalosControlPlane', 'ServerClass', 'Server'];

export function isSidero({ group }: Resource): boolean {
  return group === SIDERO_GROUP;
}

/** The mappings of an object that hold `configPatches` and `strategicPatches`. */
export function patchHolders(resource: Resource): Path[] {
  const { group, kind, value } = resource;
  if (isSidero(resource)) return kind === 'Server' || kind === 'ServerClass' ? [['spec']] : [];
  if (!isProviderGroup(group) || resource.isOperand) return [];
  if (kind === 'TalosConfigTemplate')
    return [['spec', 'template', 'spec']].filter((path) => isObject(getIn(value, ...path)));
  if (kind !== 'TalosControlPlane') return [];
  // An empty "init" is unused, and a patch in it would switch it on.
  return ['init', 'controlplane']
    .map((key) => ['spec', 'controlPlaneConfig', key])
    .filter(
      (path) =>
        hasChildren(getIn(value, ...path)) && (path[2] !== 'init' || Boolean(getIn(value, ...path, 'generateType'))),
    );
}
