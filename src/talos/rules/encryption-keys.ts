import { at, hasRepeat, isAbsent, isSet, itemsOf } from '../validation/lookup.js';
import { TALOS_TYPES, type Rule } from '../validation/rule.js';
import { typedSections } from '../validation/sections.js';

export const encryptionKeys: Rule = {
  id: 'encryption-keys',
  code: 'invalid-machine-config',
  meaning: 'Two encryption keys share a slot, a key has no source, or a key of STATE is locked to STATE.',
  fix: 'give each key its own slot, and one of static, nodeID, kms and tpm.',
  source: `${TALOS_TYPES}/block/encryption.go`,
  find(node) {
    const legacy = ['state', 'ephemeral']
      .map((name) => `machine.systemDiskEncryption.${name}`)
      .map((where) => ({ where, keys: at(node.legacy, `${where}.keys`) }));
    const typed = typedSections(node, 'VolumeConfig', 'UserVolumeConfig', 'RawVolumeConfig', 'SwapVolumeConfig').map(
      ({ where, value }) => ({ where, keys: at(value, 'encryption.keys') }),
    );
    return [...legacy, ...typed].flatMap(({ where, keys }) => {
      const all = itemsOf(keys);
      return [
        hasRepeat(all.map((key) => at(key, 'slot') ?? 0)) && `has two encryption keys in one slot in ${where}`,
        all.some((key) => ['static', 'nodeID', 'kms', 'tpm'].every((source) => isAbsent(at(key, source)))) &&
          `has an encryption key with no source in ${where}`,
        where === 'VolumeConfig STATE' &&
          all.some((key) => isSet(at(key, 'lockToState'))) && {
            says: `has lockToState in ${where}`,
            fix: 'remove it there.',
          },
      ];
    });
  },
  examples: {
    fails: ['machine: {systemDiskEncryption: {state: {provider: luks2, keys: [{nodeID: {}}, {tpm: {}}]}}}'],
    passes: ['machine: {systemDiskEncryption: {state: {provider: luks2, keys: [{nodeID: {}}, {tpm: {}, slot: 1}]}}}'],
  },
};
