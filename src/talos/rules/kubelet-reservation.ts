import { at, isSet, isUnset, type Found } from '../validation/lookup.js';
import type { Rule } from '../validation/rule.js';
import { hasKubeletFlag, kubeletConfigs } from '../validation/sections.js';

export const kubeletReservation: Rule = {
  id: 'kubelet-reservation',
  code: 'node-cannot-start',
  meaning: 'A static CPU or memory manager has nothing reserved. The kubelet exits.',
  fix: 'reserve cpu in systemReserved, or memory in reservedMemory.',
  source: 'kubernetes/kubernetes, pkg/kubelet/cm/cpumanager and memorymanager',
  find: (node) =>
    kubeletConfigs(node).flatMap((setting) => {
      if (
        hasKubeletFlag(
          node,
          'cpu-manager-policy',
          'memory-manager-policy',
          'system-reserved',
          'kube-reserved',
          'reserved-cpus',
          'reserved-memory',
        )
      )
        return [];
      const field = (path: string): Found => at(setting.value, path);
      // Talos reserves some CPU itself, unless systemReserved is given.
      const lacksCpu =
        isSet(field('systemReserved')) &&
        ['systemReserved.cpu', 'kubeReserved.cpu', 'reservedSystemCPUs'].map(field).every(isUnset);
      return [
        field('cpuManagerPolicy') === 'static' &&
          lacksCpu &&
          `has a static CPU manager and no reserved CPU in ${setting.nameOf()}`,
        field('memoryManagerPolicy') === 'Static' &&
          isUnset(field('reservedMemory')) &&
          `has a static memory manager and no reservedMemory in ${setting.nameOf()}`,
      ];
    }),
  examples: {
    fails: ['machine: {kubelet: {extraConfig: {cpuManagerPolicy: static, systemReserved: {memory: 1Gi}}}}'],
    passes: [
      'machine: {kubelet: {extraConfig: {cpuManagerPolicy: static, systemReserved: {memory: 1Gi}, reservedSystemCPUs: "0"}}}',
    ],
  },
};
