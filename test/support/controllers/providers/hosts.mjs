import { CORE, isLeaving, poolOf } from '../objects.mjs';

/** A machine whose config holds this text anywhere gets a host, and never joins. */
const CANNOT_BOOT = 'cannot-boot';

export const nodeNameOf = (providerID) => providerID.replace('stand-in://', '');
const providerIdOf = ({ metadata }, suffix = '') => `stand-in://${metadata.namespace}.${metadata.name}${suffix}`;

function join(store, providerID, isControlPlane = false) {
  const name = nodeNameOf(providerID);
  const fine = { Ready: 'True', MemoryPressure: 'False', DiskPressure: 'False', PIDPressure: 'False' };
  const conditions = Object.entries(fine).map(([type, status]) => ({ type, status }));
  const labels = isControlPlane ? { 'node-role.kubernetes.io/control-plane': '' } : {};
  return (
    store.get('Node', undefined, name) ??
    store.create('Node', { metadata: { name, labels }, spec: { providerID }, status: { conditions } })
  );
}

export function reconcileConfig({ store }, config) {
  return store.setStatus(config, { ready: true, dataSecretName: `${config.metadata.name}-bootstrap-data` });
}

/** The infrastructure provider and the kubelet. It runs for one machine at a time, since they compete for hosts. */
export async function reconcileHost({ store, namespace, settings, wakeAt }, host) {
  const machine = store
    .list('Machine', namespace)
    .find(({ spec: { infrastructureRef: ref } }) => ref?.kind === host.kind && ref.name === host.metadata.name);
  if (!machine || isLeaving(machine)) return;
  const providerID = providerIdOf(host);
  if (!host.status?.ready) {
    const pool = poolOf(machine);
    const taken = store.list(host.kind, namespace).filter(({ status }) => status?.pool === pool);
    if (taken.length >= (settings.hosts?.[pool] ?? Infinity)) return;
    await store.patch(host, { spec: { providerID } });
    host = await store.setStatus(host, { ready: true, pool, poweredOnAt: Date.now() });
  }
  const { configRef } = machine.spec.bootstrap;
  const config = configRef && store.get(configRef.kind, namespace, configRef.name);
  if ((configRef && !config) || JSON.stringify(config?.spec ?? {}).includes(CANNOT_BOOT)) return;
  const bootedAt = host.status.poweredOnAt + (settings.bootSeconds ?? 0) * 1000;
  if (bootedAt > Date.now()) wakeAt(bootedAt);
  else await join(store, providerID, machine.metadata.labels?.[`${CORE}/control-plane`] !== undefined);
}

/** A provider that keeps its group at the MachinePool's size, and replaces no instance for a new config. */
export async function reconcileHostGroup({ store, namespace }, group) {
  const pool = store
    .list('MachinePool', namespace)
    .find(({ spec }) => spec.template.spec.infrastructureRef.name === group.metadata.name);
  if (!pool || isLeaving(pool)) return;
  const providerIDList = Array.from({ length: pool.spec.replicas }, (_, index) => providerIdOf(group, `-${index}`));
  await Promise.all(providerIDList.map((providerID) => join(store, providerID)));
  if (group.spec?.providerIDList?.length !== providerIDList.length)
    await store.patch(group, { spec: { providerIDList } });
  await store.setStatus(group, { ready: true, replicas: providerIDList.length });
}
