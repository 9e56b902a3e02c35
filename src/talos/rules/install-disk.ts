import { firstVersionOfKind } from '../schema/kinds.js';
import { at, isAbsent, isSet, isUnset, textOf } from '../validation/lookup.js';
import { TALOS_VALIDATION, type Rule } from '../validation/rule.js';

export const installDisk: Rule = {
  id: 'install-disk',
  code: 'invalid-machine-config',
  meaning: 'A machine on Sidero has no disk to install to, or a `diskSelector` that Talos does not support.',
  fix: 'set machine.install.disk, or a diskSelector by size, model, serial or type.',
  source: TALOS_VALIDATION,
  find({ legacy, isMetal, hasServer, talos }) {
    const install = at(legacy, 'machine.install');
    const [disk, selector, type] = ['disk', 'diskSelector', 'diskSelector.type'].map((path) => at(install, path));
    const isOptional = talos >= firstVersionOfKind('UnattendedInstallConfig') && isAbsent(install);
    // A cloud does not install, and elsewhere than on Sidero the stream does not say which this is.
    const isDoubtful = !isMetal;
    return [
      hasServer &&
        !isOptional &&
        isUnset(disk) &&
        isAbsent(selector) &&
        'has no install disk, which a metal machine needs',
      isSet(at(selector, 'name')) && {
        says: 'selects its install disk by name, which a metal machine refuses',
        isDoubtful,
      },
      !/^(|ssd|hdd|nvme|sd)$/.test(textOf(type) ?? '') && {
        says: 'selects its install disk by a type other than ssd, hdd, nvme and sd, which a metal machine refuses',
        isDoubtful,
      },
    ];
  },
  examples: {
    fails: ['machine: {install: {disk: {$patch: delete}}}', 'machine: {install: {diskSelector: {name: sda}}}'],
    passes: ['machine: {install: {disk: {$patch: delete}, diskSelector: {type: ssd}}}'],
  },
};
