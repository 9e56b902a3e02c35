import { at, isAbsent, isPresent, isSet, isUnset } from '../validation/lookup.js';
import { TALOS_VALIDATION, type Rule } from '../validation/rule.js';
import { activeInterfacesOf } from '../validation/sections.js';

export const interfaceIdentity: Rule = {
  id: 'interface-identity',
  code: 'invalid-machine-config',
  meaning: 'An entry of `machine.network.interfaces` needs exactly one of `interface` and `deviceSelector`.',
  fix: 'a JSON "add" at a list index inserts a new entry; to extend one, use a strategic patch keyed by its interface.',
  source: TALOS_VALIDATION,
  find: (node) =>
    activeInterfacesOf(node).flatMap(({ where, value }) => {
      const [name, selector] = [at(value, 'interface'), at(value, 'deviceSelector')];
      return [
        isUnset(name) && isAbsent(selector) && `has neither interface nor deviceSelector at ${where}`,
        isSet(name) &&
          isPresent(selector) && {
            says: `has both interface and deviceSelector at ${where}`,
            fix: 'keep one of the two.',
          },
        isPresent(selector) &&
          isUnset(selector) && {
            says: `has an empty deviceSelector at ${where}`,
            fix: 'say what it selects, such as physical: true.',
          },
      ];
    }),
  examples: {
    fails: ['machine: {network: {interfaces: [{dhcp: true}]}}'],
    passes: ['machine: {network: {interfaces: [{deviceSelector: {physical: false}}]}}'],
  },
};
