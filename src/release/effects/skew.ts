import { groupBy, unique } from '../../lib/collections.js';
import { stringAt, type Path } from '../../lib/json.js';
import { isCluster, isControlPlane, isMachine, isWorkerPool, poolKindOf } from '../../capi/kinds.js';
import type { Problem } from '../../lib/findings/finding.js';
import { describe, inNamespace } from '../../lib/kube/identity.js';
import type { Resource } from '../../lib/kube/resource.js';
import { Clusters } from '../../capi/clusters.js';
import { pairUp } from './pairs.js';

/** Kubernetes supports a kubelet this many minor versions behind its API server. */
const MOST_BEHIND = 3;

/** An object that states a Kubernetes version at `path`. For v1.34.1, `minor` is 34. */
interface Versioned {
  resource: Resource;
  kind: string;
  namespace: string | undefined;
  name: string | undefined;
  path: Path;
  minor: number;
}

const kubernetesMinorOf = (version: string | undefined): number =>
  Number(/^v?1\.(\d+)(?:\.|$)/.exec(version ?? '')?.[1]);
const named = (minor: number): string => `1.${minor}`;

function versioned(resources: readonly Resource[]): Versioned[] {
  return resources.flatMap((resource) => {
    const { kind, namespace, name, value } = resource;
    const path = poolKindOf(resource)?.versionPath;
    const minor = path ? kubernetesMinorOf(stringAt(value, ...path)) : NaN;
    return path && !Number.isNaN(minor) ? [{ resource, kind, namespace, name, path, minor }] : [];
  });
}

/** Hosted ones too: they have no machines, but they have a version. */
const controlPlanesIn = (resources: readonly Resource[]): Versioned[] =>
  versioned(resources.filter((each) => isControlPlane(each) || isCluster(each)));

const workersIn = (resources: readonly Resource[]): Versioned[] =>
  versioned(resources.filter((each) => isWorkerPool(each) || isMachine(each)));

/** Control planes that skip a minor version, or go back one. */
export function versionJumps(before: readonly Resource[], after: readonly Resource[]): Problem[] {
  return pairUp(controlPlanesIn(before), controlPlanesIn(after)).flatMap((pair): Problem[] => {
    if (!pair.before || !pair.after) return [];
    const { resource, path, minor: to } = pair.after;
    // A live control plane reports its oldest machine's version, which lags while it rolls.
    const from = kubernetesMinorOf(stringAt(pair.before.resource.value, 'status', 'version')) || pair.before.minor;
    if (to === from || to === from + 1) return [];
    const says = `goes from Kubernetes ${named(from)} to ${named(to)}, ${to < from ? 'and a control plane cannot go back a minor version' : 'which skips a minor version'}`;
    const fix = to < from ? `stay on ${named(from)}.` : `upgrade to ${named(from + 1)} first, and let it finish.`;
    return [{ code: 'version-skew', resource, path, says, fix }];
  });
}

/** Workers that are ahead of their control plane, or too far behind. `others` run beside the `rendered` objects. */
export function versionSkews(rendered: readonly Resource[], others: readonly Resource[] = []): Problem[] {
  const all = [...rendered, ...others];
  const clusters = new Clusters(all);
  const [controlPlanes, workers] = [controlPlanesIn(all), workersIn(all)];
  const byCluster = groupBy(controlPlanes, ({ resource }) => clusters.nameFor(resource));
  // A stream may leave its Cluster out. One control plane and the workers of one cluster then belong together.
  const isOneCluster =
    controlPlanes.length === 1 && unique(workers.map(({ resource }) => clusters.nameFor(resource))).length === 1;
  const isRendered = new Set(rendered);

  return workers.flatMap((worker): Problem[] => {
    const cluster = clusters.nameFor(worker.resource);
    const unclaimed = isOneCluster && !clusters.named(worker.namespace, cluster) ? byCluster.get(undefined) : undefined;
    const [controlPlane] = inNamespace(
      (cluster !== undefined && byCluster.get(cluster)) || unclaimed || [],
      worker.namespace,
    );
    if (!controlPlane) return [];
    const behind = controlPlane.minor - worker.minor;
    const at = [worker, controlPlane].find(({ resource }) => isRendered.has(resource));
    if (!at || (behind >= 0 && behind <= MOST_BEHIND)) return [];
    const other = at === worker ? controlPlane : worker;
    const fault = behind < 0 ? 'be ahead of its control plane' : `lag more than ${MOST_BEHIND} minor versions`;
    return [
      {
        code: 'version-skew',
        resource: at.resource,
        path: at.path,
        says: `has Kubernetes ${named(at.minor)} and ${describe(other)} has ${named(other.minor)}, but a worker may not ${fault}`,
        fix:
          behind < 0
            ? 'upgrade the control plane first.'
            : `bring the workers to ${named(controlPlane.minor - MOST_BEHIND)} or later first.`,
      },
    ];
  });
}
