import { UsageError } from '../../lib/errors.js';
import { system } from '../../system/system.js';
import { readStreams } from '../../system/terminal.js';
import type { Command } from '../cli/command.js';
import { DIFF_FLAGS, printDiff } from '../cli/effects.js';
import { GITOPS_FLAGS, gitOpsRequest, givenFrom, OLD_GITOPS_FLAGS, takeOperands } from '../cli/gitops.js';
import { AS_IS_FLAG, OPTION_FLAGS, optionsFrom } from '../cli/options.js';
import { diffStreams } from './helmreleases.js';

export const command: Command = {
  usage: 'talos-hash diff OLD NEW [-- HELM ARGUMENTS]',
  flags: { ...AS_IS_FLAG, ...DIFF_FLAGS, ...GITOPS_FLAGS, ...OLD_GITOPS_FLAGS, ...OPTION_FLAGS },
  passesOn: true,
  run: (args) =>
    printDiff(args, async () => {
      takeOperands(args, 2);
      if (args.operands.length !== 2) throw new UsageError('diff takes two streams: talos-hash diff OLD NEW');
      const request = { ...gitOpsRequest(args, optionsFrom(args)), givenForOld: givenFrom(args, 'old-') };
      const [before = '', after = ''] = await readStreams(args.operands);
      return diffStreams({ ...request, inputs: [before, after] }, system);
    }),
};
