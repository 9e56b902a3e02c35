import { hasChildren } from '../../lib/json.js';
import { GENERATED } from '../../lib/placeholder.js';
import {
  ADDRESS_AND_PORT,
  ANNOTATIONS,
  between,
  DISK_EXPRESSION,
  enumeration,
  named,
  NATURAL,
  oneOf,
  orEmpty,
  SIZE,
  SIZE_OR_SHARE,
} from '../schema/formats.js';
import { keySources } from '../schema/legacy-shape.js';
import { checkedIf, embedded, FLAG, list, record, TEXT, TEXTS, type Fields } from '../schema/shape.js';
import type { TalosVersion } from '../version.js';

export const NO_LOAD_BALANCERS = { 'node.kubernetes.io/exclude-from-external-load-balancers': '' };

export const PARTITION_NAME = named('1 to 34 letters, digits and hyphens', /^[a-z\d-]{1,34}$/i);

export function volumeFields(): Fields {
  const key = embedded(keySources({ options: record({ pcrs: list(between(0, 23)) }) }), { lockToState: FLAG });
  const encryption = embedded({
    'provider*': enumeration('luks2'),
    'keys*': list(key),
    cipher: TEXT,
    'keySize blockSize': NATURAL,
    options: TEXTS,
  });
  return {
    'name!*': PARTITION_NAME,
    provisioning: embedded({
      diskSelector: embedded({ match: DISK_EXPRESSION }),
      grow: FLAG,
      minSize: SIZE,
      maxSize: SIZE_OR_SHARE,
    }),
    encryption: checkedIf(encryption, (value) => hasChildren(value) && value.provider !== 'none'),
  };
}

export const V1_8: TalosVersion = {
  minor: 8,
  providerReleases: ['0.6.6'],
  newBehaviours: ['patchDelete'],

  newKinds: {
    network: {
      KubeSpanEndpointsConfig: { fields: () => ({ 'extraAnnouncedEndpoints!': list(orEmpty(ADDRESS_AND_PORT)) }) },
    },
    storage: {
      VolumeConfig: {
        fields: () => ({
          ...volumeFields(),
          'name!*': oneOf('STATE EPHEMERAL IMAGECACHE'),
        }),
      },
    },
    system: {
      TrustedRootsConfig: { fields: () => ({ 'name! certificates!': TEXT }) },
    },
  },

  newFields: {
    v1alpha1: () => ({
      'machine.network.interfaces.bridge.vlan': record({ vlanFiltering: FLAG }),
      'machine.nodeAnnotations after nodeLabels': ANNOTATIONS,
    }),
  },

  generatedConfig: (type) => ({
    set: {
      'machine.features.hostDNS.forwardKubeDNSToHost': true,
      ...(type === 'worker'
        ? { 'cluster.clusterName after controlPlane': GENERATED }
        : { 'machine.nodeLabels': NO_LOAD_BALANCERS }),
    },
  }),
};
