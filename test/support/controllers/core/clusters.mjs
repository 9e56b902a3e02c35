import { controlPlaneOf, CORE, isLeaving, isPaused, removeFinalizer } from '../objects.mjs';

/** A deleted Cluster takes its workers, then its control plane, then its infrastructure, whoever deployed them. */
export async function reconcileClusterDeletion({ store, namespace }, cluster) {
  if (!isLeaving(cluster) || isPaused(cluster, cluster)) return;
  const workers = ['MachinePool', 'MachineDeployment', 'MachineSet', 'Machine']
    .flatMap((kind) => store.list(kind, namespace))
    .filter(({ spec }) => spec?.clusterName === cluster.metadata.name)
    .filter(({ metadata }) => metadata.labels?.[`${CORE}/control-plane`] === undefined);
  if (workers.length > 0) {
    const isDirect = ({ metadata }) => !metadata.ownerReferences?.some(({ controller }) => controller);
    await Promise.all(workers.filter(isDirect).map((each) => store.delete(each)));
    return;
  }
  const { kind, name } = cluster.spec?.infrastructureRef ?? {};
  const next = controlPlaneOf(store, cluster) ?? store.get(kind, namespace, name);
  await (next ? store.delete(next) : removeFinalizer(store, cluster));
}
