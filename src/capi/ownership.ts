import { groupBy } from '../lib/collections.js';
import { listAt, stringAt } from '../lib/json.js';
import { isPoolKind, isTopologyCopy } from './kinds.js';
import { clusterNameOf } from './settings.js';
import { keyInAnyGroup } from '../lib/kube/identity.js';
import { labelOf, type Resource } from '../lib/kube/resource.js';
import type { Pool } from './pool.js';

const OWNER_LABELS: Record<string, [kind: string, label: string]> = {
  MachineSet: ['MachineDeployment', 'cluster.x-k8s.io/deployment-name'],
  Machine: ['MachineSet', 'cluster.x-k8s.io/set-name'],
};
/** Which live MachineSets and Machines belong to which pool. */
export class Ownership {
  private readonly byOwner: Map<string | undefined, Resource[]>;
  private readonly owned = new Set<Resource>();
  private readonly inTopologies: Map<string, Resource[]>;

  constructor(live: readonly Resource[]) {
    const present = new Set(live.map(keyInAnyGroup));
    const ownerOf = (member: Resource): string | undefined => {
      const { kind, namespace } = member;
      const [labelledKind = '', label = ''] = OWNER_LABELS[kind] ?? [];
      const owner = listAt(member.value, 'metadata', 'ownerReferences').find((each) =>
        isPoolKind(stringAt(each, 'kind') ?? ''),
      );
      const name = stringAt(owner, 'name') ?? labelOf(member, label);
      const key = keyInAnyGroup({ kind: stringAt(owner, 'kind') ?? labelledKind, namespace, name });
      // A Machine is never a pool of its own just because its owner was not listed.
      if (present.has(key) || (owner !== undefined && kind === 'Machine')) this.owned.add(member);
      return key;
    };
    this.byOwner = groupBy(
      live.filter(({ kind }) => kind === 'MachineSet' || kind === 'Machine'),
      ownerOf,
    );
    this.inTopologies = groupBy(
      live.filter((each) => isTopologyCopy(each) && isPoolKind(each.kind) && each.kind !== 'MachineSet'),
      (each) => keyInAnyGroup({ kind: 'Cluster', namespace: each.namespace, name: topologyNameOf(each) }),
    );
  }

  /** A MachineDeployment's MachineSets; any other pool's Machines. */
  ownedBy(owner: Resource | undefined): Resource[] {
    return (owner && this.byOwner.get(keyInAnyGroup(owner))) ?? [];
  }

  machinesOf(owner: Resource): Resource[] {
    return this.ownedBy(owner).flatMap((member) => (member.kind === 'Machine' ? [member] : this.ownedBy(member)));
  }

  isOwned(resource: Resource): boolean {
    return this.owned.has(resource);
  }

  /** The object that runs a pool. For an entry of a Cluster's topology, Cluster API has made one. */
  objectFor(pool: Pool): Resource | undefined {
    return pool.kind === 'Cluster' ? this.inTopologies.get(keyInAnyGroup(pool))?.[0] : pool.resource;
  }
}

/** The name that `sectionsOf` gives the entry from which this object was made. */
function topologyNameOf(resource: Resource): string {
  const entries = Object.entries({ machineDeployments: 'deployment-name', machinePools: 'pool-name' }).flatMap(
    ([list, label]) => {
      const name = labelOf(resource, `topology.cluster.x-k8s.io/${label}`);
      return name === undefined ? [] : [list, name];
    },
  );
  return [clusterNameOf(resource), ...entries].join('/');
}
