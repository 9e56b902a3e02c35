import { CLUSTER, workers } from './pools.js';

const CORE = 'cluster.x-k8s.io/v1beta2';

function classTemplate(group, kind) {
  const spec = { template: { spec: { controlPlaneEndpoint: { host: '127.0.0.1', port: 6443 } } } };
  return { apiVersion: `${group}.cluster.x-k8s.io/v1alpha3`, kind, metadata: { name: 'class' }, spec };
}

/** A ClusterClass with its templates, and a Cluster of that class with one pool. */
export function topology({ disk, replicas = 2 }) {
  const [config, host] = workers('w', { disk });
  const plane = classTemplate('controlplane', 'HostedControlPlaneTemplate');
  const site = classTemplate('infrastructure', 'MetalClusterTemplate');
  const part = ({ apiVersion, kind, metadata: { name } }) => ({ templateRef: { apiVersion, kind, name } });
  const worker = { class: 'w', bootstrap: part(config), infrastructure: part(host) };
  const spec = { controlPlane: part(plane), infrastructure: part(site), workers: { machineDeployments: [worker] } };
  const machineDeployments = [{ class: 'w', name: 'a', replicas }];
  const shape = { classRef: { name: 'class' }, version: 'v1.34.1', workers: { machineDeployments } };
  return [
    ...[config, host, plane, site],
    { apiVersion: CORE, kind: 'ClusterClass', metadata: { name: 'class' }, spec },
    { apiVersion: CORE, kind: 'Cluster', metadata: { name: CLUSTER }, spec: { topology: shape } },
  ];
}
