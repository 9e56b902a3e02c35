import { groupBy } from '../../base/collections.js';
import { equal, getIn, listAt, stringAt, type Json } from '../../base/json.js';
import { CORE_GROUP } from '../../capi/kinds.js';
import { groupOf, keyOf } from '../../kube/identity.js';
import { annotationOf, type Resource } from '../../kube/resource.js';

const MACHINE_SPEC = ['spec', 'template', 'spec'];
const ROLES = { bootstrap: ['bootstrap', 'configRef'], infrastructure: ['infrastructureRef'] } as const;

/** A MachineDeployment, or a MachineSet that belongs to none, with what it owns. */
export interface LivePool {
  resource: Resource;
  /** Undefined until the controller has made a set for the pool's present spec. */
  newSet: Resource | undefined;
  oldSets: Resource[];
  newMachines: Resource[];
  oldMachines: Resource[];
}

export interface TemplateRef {
  role: string;
  group: string;
  kind: string;
  namespace: string | undefined;
  name: string;
}

/** The API leaves out a count of zero. */
export function countAt(resource: Resource | undefined, ...path: string[]): number {
  const count = getIn(resource?.value, ...path);
  return typeof count === 'number' ? count : 0;
}

/** In milliseconds; 0 when there is none. */
export function timeAt(value: Json | undefined, ...path: string[]): number {
  return Date.parse(stringAt(value, ...path) ?? '') || 0;
}

export const createdAt = ({ value }: Resource): number => timeAt(value, 'metadata', 'creationTimestamp');
export const deletedAt = ({ value }: Resource): number => timeAt(value, 'metadata', 'deletionTimestamp');

/** v1beta1 keeps the newer conditions under `status.v1beta2`. */
export function conditionOf(resource: Resource | undefined, type: string): Json | undefined {
  const status = getIn(resource?.value, 'status');
  return [...listAt(status, 'v1beta2', 'conditions'), ...listAt(status, 'conditions')].find(
    (condition) => stringAt(condition, 'type') === type,
  );
}

export function holds(resource: Resource, type: string): boolean {
  return stringAt(conditionOf(resource, type), 'status') === 'True';
}

export function templateRefsOf({ value, namespace }: Resource): TemplateRef[] {
  return Object.entries(ROLES).flatMap(([role, path]) => {
    const field = (key: string): string | undefined => stringAt(value, ...MACHINE_SPEC, ...path, key);
    const [kind, name] = [field('kind'), field('name')];
    const group = field('apiGroup') ?? groupOf(field('apiVersion') ?? '');
    return kind && name ? [{ role, group, kind, namespace, name }] : [];
  });
}

/** What Cluster API replaces machines for; it changes the rest in place. */
function rollingFields(resource: Resource): Json {
  const fields = [['version'], ['failureDomain'], ['bootstrap', 'dataSecretName']];
  return [
    ...templateRefsOf(resource).map(keyOf),
    ...fields.map((path) => stringAt(resource.value, ...MACHINE_SPEC, ...path) ?? ''),
  ];
}

/** When a roll was asked for by date, if that has come; else 0. */
export function rollRequestedAt({ value }: Resource, now: number): number {
  const time = timeAt(value, 'spec', 'rolloutAfter') || timeAt(value, 'spec', 'rollout', 'after');
  return time <= now ? time : 0;
}

/** By spec and not by revision: the old set keeps the pool's revision while the pool is paused or blocked. */
function newSetOf(deployment: Resource, sets: readonly Resource[], now: number): Resource | undefined {
  const revision = ({ value }: Resource): number =>
    Number(annotationOf(value, `machinedeployment.clusters.x-k8s.io/revision`)) || 0;
  const wanted = rollingFields(deployment);
  return sets
    .filter((set) => equal(rollingFields(set), wanted) && createdAt(set) >= rollRequestedAt(deployment, now))
    .sort((left, right) => revision(right) - revision(left))[0];
}

function ownerKey({ value, namespace }: Resource, kind: string, label: string): string {
  const owner = listAt(value, 'metadata', 'ownerReferences').find((each) => stringAt(each, 'kind') === kind);
  const name = stringAt(owner, 'name') ?? stringAt(value, 'metadata', 'labels', `${CORE_GROUP}/${label}`);
  return keyOf({ group: CORE_GROUP, kind, namespace, name: name ?? '' });
}

export function livePools(objects: readonly Resource[], now: number): LivePool[] {
  const ofKind = (kind: string): Resource[] => objects.filter((object) => object.kind === kind);
  const sets = groupBy(ofKind('MachineSet'), (set) => ownerKey(set, 'MachineDeployment', 'deployment-name'));
  const machines = groupBy(ofKind('Machine'), (machine) => ownerKey(machine, 'MachineSet', 'set-name'));
  const machinesOf = (set: Resource | undefined): Resource[] => (set && machines.get(keyOf(set))) ?? [];
  const pool = (resource: Resource, newSet: Resource | undefined, oldSets: Resource[]): LivePool => ({
    resource,
    newSet,
    oldSets,
    newMachines: machinesOf(newSet),
    oldMachines: oldSets.flatMap(machinesOf),
  });

  const deployments = ofKind('MachineDeployment').map((deployment) => {
    const own = sets.get(keyOf(deployment)) ?? [];
    sets.delete(keyOf(deployment));
    const newSet = newSetOf(deployment, own, now);
    return pool(
      deployment,
      newSet,
      own.filter((set) => set !== newSet),
    );
  });
  return [...deployments, ...[...sets.values()].flat().map((set) => pool(set, set, []))];
}
