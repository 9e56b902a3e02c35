import { at, isSet, numberOf, textOf } from '../validation/lookup.js';
import { TALOS_VALIDATION, type Rule } from '../validation/rule.js';
import { activeInterfacesOf } from '../validation/sections.js';

const WITH_ARP = ['balance-rr', 'active-backup', 'balance-xor', 'broadcast'];

const MODES_OF: Readonly<Record<string, string[]>> = {
  arpIPTarget: [],
  adActorSystem: [],
  lacpRate: ['802.3ad'],
  adActorSysPrio: ['802.3ad'],
  adUserPortKey: ['802.3ad'],
  arpValidate: WITH_ARP,
  arpInterval: WITH_ARP,
  primary: ['active-backup', 'balance-alb', 'balance-tlb'],
  packetsPerSlave: ['balance-rr'],
  tlbDynamicLb: ['balance-alb', 'balance-tlb'],
};

export const bondOptions: Rule = {
  id: 'bond-options',
  code: 'invalid-machine-config',
  meaning:
    'A legacy bond has an option that Talos does not support, or not in its mode, or a delay that is no multiple of `miimon`.',
  fix: 'remove the option, or change the mode.',
  source: TALOS_VALIDATION,
  find: (node) =>
    activeInterfacesOf(node).flatMap(({ where, value: { bond } }) => {
      const mode = textOf(at(bond, 'mode') || 'balance-rr');
      const miimon = numberOf(at(bond, 'miimon'));
      const isUsed = (option: string): boolean =>
        isSet(at(bond, option)) && (option !== 'packetsPerSlave' || at(bond, option) !== 1);
      const isUneven = (delay: number): boolean => (miimon === 0 ? delay : delay % miimon) > 0;
      return [
        ...Object.entries(MODES_OF).map(
          ([option, modes]) =>
            mode !== undefined &&
            isUsed(option) &&
            !modes.includes(mode) &&
            `has ${where}.bond.${option}, which Talos ${modes.length > 0 ? `takes only in the mode ${modes.join(' or ')}` : 'does not support'}`,
        ),
        ...['updelay', 'downdelay'].map(
          (delay) =>
            isUneven(numberOf(at(bond, delay))) && {
              says: `has ${where}.bond.${delay}, which is no multiple of miimon`,
              fix: 'set miimon, and make the delay a multiple of it.',
            },
        ),
      ];
    }),
  examples: {
    fails: [
      'machine: {network: {interfaces: [{interface: b, bond: {interfaces: [e], arpIPTarget: [10.0.0.1]}}]}}',
      'machine: {network: {interfaces: [{interface: b, bond: {interfaces: [e], miimon: 100, updelay: 150}}]}}',
    ],
    passes: [
      'machine: {network: {interfaces: [{interface: b, bond: {interfaces: [e], mode: 802.3ad, lacpRate: fast, miimon: 100, updelay: 200}}]}}',
    ],
  },
};
