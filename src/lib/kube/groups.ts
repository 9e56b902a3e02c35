// The API groups of Cluster API. They decide which objects are renamed, so they never change.
export const CORE_GROUP = 'cluster.x-k8s.io';
export const CONTROL_PLANE_GROUP = `controlplane.${CORE_GROUP}`;

export function isProviderGroup(group: string): boolean {
  return group.endsWith(`.${CORE_GROUP}`);
}

export function isClusterApiGroup(group: string): boolean {
  return group === CORE_GROUP || isProviderGroup(group);
}
