import { BASE64, durationOfAtLeast } from '../schema/formats.js';
import { embedded, FLAG, list, NAMED, record, TEXT, TEXT_MAP, TEXTS } from '../schema/shape.js';
import type { TalosVersion } from '../version.js';

const CERTIFICATES = list(record({ 'crt!': BASE64 }));

export const V1_7: TalosVersion = {
  minor: 7,
  providerReleases: ['0.6.5'],
  newBehaviours: ['strategicPatches'],

  newKinds: {
    system: {
      ExtensionServiceConfig: {
        fields: () => ({
          ...NAMED,
          configFiles: list(embedded({ 'content!* mountPath!*': TEXT }), 'mountPath'),
          environment: TEXTS,
        }),
      },
      WatchdogTimerConfig: { fields: () => ({ 'device!*': TEXT, timeout: durationOfAtLeast(10) }) },
    },
  },

  newFields: {
    v1alpha1: () => ({
      'machine.acceptedCAs after ca': CERTIFICATES,
      'machine.network.interfaces.deviceSelector.physical': FLAG,
      'machine.network.interfaces.bond.deviceSelectors.physical': FLAG,
      'machine.features.hostDNS': record({ 'enabled forwardKubeDNSToHost resolveMemberNames': FLAG }),
      'machine.logging.destinations.extraTags': TEXT_MAP,
      'cluster.acceptedCAs after aggregatorCA': CERTIFICATES,
    }),
  },

  generatedConfig: () => ({ set: { 'machine.features.hostDNS': { enabled: true } } }),
};
