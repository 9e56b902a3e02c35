import { isUnknown } from '../unknown.js';
import { at, isSet } from '../validation/lookup.js';
import type { Rule } from '../validation/rule.js';

export const hostnameSource: Rule = {
  id: 'hostname-source',
  code: 'invalid-machine-config',
  meaning:
    '`hostname.source` is neither MachineName nor InfrastructureName. The provider refuses every TalosConfig made from it.',
  fix: 'write MachineName or InfrastructureName.',
  source: 'siderolabs/cluster-api-bootstrap-provider-talos, api/v1alpha3/talosconfig_webhook.go',
  find({ spec }) {
    const source = at(spec, 'hostname.source');
    return [
      isSet(source) &&
        !isUnknown(source) &&
        source !== 'MachineName' &&
        source !== 'InfrastructureName' && {
          field: 'hostname',
          says: 'has a hostname.source that the provider refuses',
        },
    ];
  },
  examples: {
    fails: [{ spec: { hostname: { source: 'Machinename' } } }],
    passes: [{ spec: { hostname: { source: 'InfrastructureName' } } }],
  },
};
