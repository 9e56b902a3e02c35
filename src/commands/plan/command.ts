import { planStream } from './helmreleases.js';
import { checkReleaseName } from '../../system/helm/records.js';
import type { Command } from '../cli/command.js';
import { CLUSTER_FLAGS, connect } from '../cli/connect.js';
import { capacitiesFrom, CAPACITY_FLAG, DIFF_FLAGS, helmVersionFrom, printDiff } from '../cli/effects.js';
import { GITOPS_FLAGS, gitOpsRequest, lookupArguments, takeOperands } from '../cli/gitops.js';
import { system } from '../../system/system.js';
import { readOneStream } from '../../system/terminal.js';
import { OPTION_FLAGS, optionsFrom } from '../cli/options.js';

export const command: Command = {
  usage: 'talos-hash plan [FILE] [-- HELM ARGUMENTS]',
  flags: {
    ...CAPACITY_FLAG,
    release: { value: 'NAME', help: 'the Helm release (default: the one that owns the live objects of the render)' },
    ...GITOPS_FLAGS,
    'helm-version': {
      value: 'VERSION',
      help: "the Helm that will run the upgrade (default: the one on PATH, or Flux's)",
    },
    ...DIFF_FLAGS,
    ...OPTION_FLAGS,
    ...CLUSTER_FLAGS,
  },
  passesOn: true,
  run: (args) =>
    printDiff(args, async () => {
      takeOperands(args, 1);
      const capacities = capacitiesFrom(args);
      const [release, helmVersion] = [args.last('release'), helmVersionFrom(args)];
      if (release !== undefined) checkReleaseName(release);
      const options = optionsFrom(args);
      const input = await readOneStream(args.operands);
      const { cluster } = await connect(args, options.namespace);
      const request = {
        ...gitOpsRequest(args, options),
        clusterArgs: lookupArguments(cluster.connection),
        input,
        capacities,
        release,
        helmVersion,
      };
      return planStream(request, { ...system, cluster });
    }),
};
