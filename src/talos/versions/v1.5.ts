import { HOST_AND_PORT, url } from '../schema/formats.js';
import { NAMED, TEXT } from '../schema/shape.js';
import type { TalosVersion } from '../version.js';

const hasNoPath = (path: string): boolean => path === '' || path === '/';

export const V1_5: TalosVersion = {
  minor: 5,
  providerReleases: ['0.6.1', '0.6.2'],
  newBehaviours: ['strictParsing'],

  newKinds: {
    system: {
      EventSinkConfig: { fields: () => ({ 'endpoint!*': HOST_AND_PORT }) },
      KmsgLogConfig: {
        fields: () => ({
          ...NAMED,
          'url*': url(
            'a tcp:// or udp:// URL with a port and no path',
            ({ scheme, port, path }) => /^(tcp|udp)$/.test(scheme) && port !== '' && hasNoPath(path),
          ),
        }),
      },
      SideroLinkConfig: {
        fields: () => ({
          'apiUrl*': url(
            'an https:// or grpc:// URL with no path',
            ({ scheme, path }) => /^(https|grpc)$/.test(scheme) && hasNoPath(path),
          ),
          uniqueToken: TEXT,
        }),
      },
    },
  },

  generatedConfig: () => ({ set: { 'machine.features.diskQuotaSupport': true } }),
};
