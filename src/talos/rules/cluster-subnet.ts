import { at, textsOf } from '../validation/lookup.js';
import { TALOS_MACHINED, type Rule } from '../validation/rule.js';
import { isPrefix } from '../values/addresses.js';

export const clusterSubnet: Rule = {
  id: 'cluster-subnet',
  code: 'node-cannot-start',
  meaning: 'A pod or service subnet is not a subnet. Talos then finds no address for the kubelet.',
  fix: 'give one subnet in each list item, such as 10.244.0.0/16.',
  source: `${TALOS_MACHINED}/controllers/k8s/address_filter.go`,
  find: ({ legacy }) =>
    ['cluster.network.podSubnets', 'cluster.network.serviceSubnets'].map(
      (list) => !textsOf(at(legacy, list)).every(isPrefix) && `has an entry of ${list} that is not a subnet`,
    ),
  examples: {
    fails: ['cluster: {network: {podSubnets: ["10.244.0.0/16,fd00::/64"]}}'],
    passes: ['cluster: {network: {podSubnets: [10.244.0.0/16, "fd00::/64"]}}'],
  },
};
