import { groupBy } from '../lib/collections.js';
import { getIn, stringAt } from '../lib/json.js';
import { isClusterApiGroup } from '../lib/kube/groups.js';
import { clusterNameOf, PAUSED_ANNOTATION } from './settings.js';
import { inNamespace, keyInAnyNamespace } from '../lib/kube/identity.js';
import type { Resource } from '../lib/kube/resource.js';
import type { Pool } from './pool.js';

export const isCluster = ({ group, kind }: Resource): boolean => kind === 'Cluster' && isClusterApiGroup(group);

/** The Clusters among some objects, and what belongs to each. */
export class Clusters {
  private readonly byName: Map<string | undefined, Resource[]>;
  private readonly byControlPlane: Map<string, Resource[]>;

  constructor(resources: readonly Resource[]) {
    const clusters = resources.filter(isCluster);
    this.byName = groupBy(clusters, ({ name }) => name);
    this.byControlPlane = groupBy(clusters, ({ value }) => {
      const [kind, name] = ['kind', 'name'].map((key) => stringAt(value, 'spec', 'controlPlaneRef', key));
      return keyInAnyNamespace({ kind, name });
    });
  }

  named(namespace: string | undefined, name: string | undefined): Resource | undefined {
    return inNamespace(this.byName.get(name) ?? [], namespace)[0];
  }

  /** The name of the Cluster that an object belongs to. */
  nameFor(resource: Resource): string | undefined {
    const naming = this.byControlPlane.get(keyInAnyNamespace(resource)) ?? [];
    return inNamespace(naming, resource.namespace)[0]?.name ?? clusterNameOf(resource);
  }

  pauseOf(resource: Resource): Pool['pause'] {
    const isPaused = (each: Resource | undefined): boolean => getIn(each?.value, 'spec', 'paused') === true;
    const isAnnotated = getIn(resource.value, 'metadata', 'annotations', PAUSED_ANNOTATION) !== undefined;
    if (isAnnotated || isPaused(this.named(resource.namespace, this.nameFor(resource)))) return 'everything';
    return isPaused(resource) ? 'rollouts' : undefined;
  }
}
