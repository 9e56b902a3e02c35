import { at, documentsOf, isSet, isUnset, recordsAt, textOf } from '../validation/lookup.js';
import { TALOS_TYPES, type Rule } from '../validation/rule.js';

export const encryptedDns: Rule = {
  id: 'encrypted-dns',
  code: 'invalid-machine-config',
  meaning: 'A nameserver has DoT or DoH without `tlsServerName`, or the reverse.',
  fix: 'set both protocol and tlsServerName, or neither.',
  source: `${TALOS_TYPES}/network/resolver.go`,
  since: 14,
  find: ({ config }) =>
    recordsAt(documentsOf(config, 'ResolverConfig')[0], 'nameservers').map(({ where, value }) => {
      const [protocol, name] = [textOf(at(value, 'protocol') ?? 'Do53') ?? '', at(value, 'tlsServerName')];
      const isWrong = /^do[th]$/i.test(protocol) ? isUnset(name) : /^do53$/i.test(protocol) && isSet(name);
      return isWrong && `has a protocol and a tlsServerName that disagree at ${where} of ResolverConfig`;
    }),
  examples: {
    fails: [
      {
        talosVersion: 'v1.14',
        patches: ['{apiVersion: v1alpha1, kind: ResolverConfig, nameservers: [{address: 1.1.1.1, protocol: DoT}]}'],
      },
    ],
    passes: [
      {
        talosVersion: 'v1.14',
        patches: [
          '{apiVersion: v1alpha1, kind: ResolverConfig, nameservers: [{address: 1.1.1.1, protocol: DoT, tlsServerName: a}]}',
        ],
      },
    ],
  },
};
