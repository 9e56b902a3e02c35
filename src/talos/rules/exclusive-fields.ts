import { titleOf } from '../schema/documents.js';
import { at, documentsOf, isPresent, isSet, type Found } from '../validation/lookup.js';
import { TALOS_TYPES, type Rule } from '../validation/rule.js';

const PAIRS: readonly [kind: string, first: string, second: string, counts?: (value: Found) => boolean][] = [
  ['RegistryAuthConfig', 'username', 'identityToken'],
  ['RegistryAuthConfig', 'auth', 'username'],
  ['RegistryAuthConfig', 'auth', 'identityToken'],
  ['TimeSyncConfig', 'ntp', 'ptp', isPresent],
];

export const exclusiveFields: Rule = {
  id: 'exclusive-fields',
  code: 'invalid-machine-config',
  meaning: 'Two fields that exclude each other are both set.',
  fix: 'keep one of the two.',
  source: TALOS_TYPES,
  find: ({ config, legacy }) => [
    isSet(at(legacy, 'cluster.etcd.subnet')) &&
      isSet(at(legacy, 'cluster.etcd.advertisedSubnets')) &&
      'has both subnet and advertisedSubnets in cluster.etcd',
    ...PAIRS.flatMap(([kind, first, second, counts = isSet]) =>
      documentsOf(config, kind).map(
        (document) =>
          counts(document[first]) &&
          counts(document[second]) &&
          `has both ${first} and ${second} in ${titleOf(document)}`,
      ),
    ),
  ],
  examples: {
    fails: ['{apiVersion: v1alpha1, kind: RegistryAuthConfig, name: a, username: a, auth: a}'],
    passes: ['{apiVersion: v1alpha1, kind: RegistryAuthConfig, name: a, username: a, password: a}'],
  },
};
