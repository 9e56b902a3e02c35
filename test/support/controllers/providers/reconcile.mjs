import * as controlPlanes from './control-planes.mjs';
import { reconcileConfig, reconcileHost, reconcileHostGroup } from './hosts.mjs';
import { reconcileControlPlane } from './talos-control-plane.mjs';

/** The providers' controllers, which run beside the real manager and its stand-in alike. */
export const PROVIDER_CONTROLLERS = [
  ['Cluster', controlPlanes.reconcileCluster],
  ['MetalCluster', controlPlanes.reconcileClusterInfrastructure],
  ['HostedControlPlane', controlPlanes.reconcileHostedControlPlane],
  ['TalosControlPlane', reconcileControlPlane],
  ['TalosConfig', reconcileConfig],
  ['MetalMachine', reconcileHost, 'one at a time'],
  ['KubevirtMachine', reconcileHost, 'one at a time'],
  ['MetalMachinePool', reconcileHostGroup],
];
