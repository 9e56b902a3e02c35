import type { JsonObject } from '../../lib/json.js';
import { isUnknown } from '../unknown.js';
import { at, isSet, isUnset, textOf, type Found } from '../validation/lookup.js';
import { TALOS_TYPES, type Rule } from '../validation/rule.js';
import { typedSections } from '../validation/sections.js';

export const dependentFields: Rule = {
  id: 'dependent-fields',
  code: 'invalid-machine-config',
  meaning: 'A field is set without another that it needs.',
  fix: 'correct it as the message says.',
  source: TALOS_TYPES,
  find(node) {
    const { legacy } = node;
    const each = (kinds: string, find: (value: JsonObject) => string | false): (string | false)[] =>
      typedSections(node, ...kinds.split(' ')).map(({ where, value }) => {
        const fault = find(value);
        return fault && `has ${fault} in ${where}`;
      });
    const without = (value: Found, first: string, second: string): string | false =>
      isSet(at(value, first)) && isUnset(at(value, second)) && `${first} without ${second}`;
    const isDuid = (value: JsonObject): boolean => /^duid$/i.test(textOf(value.clientIdentifier) ?? '');
    const isUnicast = ({ action = 'unicast' }: JsonObject): boolean => /^(unspec|unicast)$/i.test(textOf(action) ?? '');
    return [
      without(at(legacy, 'cluster.externalCloudProvider'), 'manifests', 'enabled') &&
        'has manifests without enabled in cluster.externalCloudProvider',
      ...each('DHCPv4Config DHCPv6Config', (value) =>
        isDuid(value)
          ? isUnset(at(value, 'duidRaw')) && 'clientIdentifier: duid without duidRaw'
          : isSet(value.duidRaw) &&
            !isUnknown(at(value, 'clientIdentifier')) &&
            'duidRaw without clientIdentifier: duid',
      ),
      ...each(
        'ExtensionServiceConfig',
        (value) =>
          isUnset(at(value, 'configFiles')) &&
          isUnset(at(value, 'environment')) &&
          'neither configFiles nor environment',
      ),
      ...each(
        'RoutingRuleConfig',
        (value) =>
          without(value, 'fwMask', 'fwMark') ||
          (isUnicast(value) && isUnset(at(value, 'table')) && 'neither a table nor an action'),
      ),
      ...each(
        'KubeAuthorizerConfig',
        (value) => value.type === 'Webhook' && isUnset(at(value, 'webhook')) && 'type: Webhook without webhook',
      ),
    ];
  },
  examples: {
    fails: ['{apiVersion: v1alpha1, kind: DHCPv4Config, name: e, clientIdentifier: duid}'],
    passes: ['{apiVersion: v1alpha1, kind: DHCPv4Config, name: e, clientIdentifier: duid, duidRaw: "00:01"}'],
  },
};
