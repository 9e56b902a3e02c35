import { at, isSet } from '../validation/lookup.js';
import { TALOS_VALIDATION, type Rule } from '../validation/rule.js';

export const kernelArguments: Rule = {
  id: 'kernel-arguments',
  code: 'invalid-machine-config',
  meaning: '`install.extraKernelArgs` stands beside `grubUseUKICmdline`, which Talos generates from 1.12.',
  fix: 'build the arguments into the image.',
  source: TALOS_VALIDATION,
  since: 12,
  find: ({ legacy, isMetal }) => [
    isSet(at(legacy, 'machine.install.extraKernelArgs')) &&
      isSet(at(legacy, 'machine.install.grubUseUKICmdline')) && {
        says: 'sets machine.install.extraKernelArgs beside grubUseUKICmdline, which a metal machine refuses',
        patch: { machine: { install: { grubUseUKICmdline: false } } },
        isDoubtful: !isMetal,
      },
  ],
  examples: {
    fails: ['machine: {install: {extraKernelArgs: [a]}}'],
    passes: [{ talosVersion: 'v1.11', patches: ['machine: {install: {extraKernelArgs: [a]}}'] }],
  },
};
