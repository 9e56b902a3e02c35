import { UsageError } from '../../lib/errors.js';
import { planStream } from './helmreleases.js';
import { checkReleaseName } from '../../system/helm/records.js';
import { quirksOf } from '../../render/helm-versions.js';
import type { Command } from '../cli/command.js';
import { CLUSTER_FLAGS, connect } from '../cli/connect.js';
import { DIFF_FLAGS, printDiff } from '../diff/command.js';
import type { Arguments, Flags } from '../cli/flags.js';
import { GITOPS_FLAGS, gitOpsRequest, lookupArguments, takeOperands } from '../cli/gitops.js';
import { system } from '../../system/system.js';
import { readOneStream } from '../../system/terminal.js';
import { OPTION_FLAGS, optionsFrom } from '../cli/options.js';

export const HELM_VERSION_FLAG: Flags = {
  'helm-version': { value: 'VERSION', help: 'the Helm that will run the upgrade (default: the one on PATH)' },
};

export function helmVersionFrom(args: Arguments): string | undefined {
  const version = args.last('helm-version');
  if (version !== undefined) quirksOf(version);
  return version;
}

function readCapacity(text: string): [string, number] {
  const [, pool, count] = /^(.+)=([1-9]\d*)$/.exec(text) ?? [];
  if (pool === undefined) throw new UsageError(`--capacity takes POOL=N, with N at least 1, not "${text}"`);
  return [pool, Number(count)];
}

export const CAPACITY_FLAG: Flags = {
  capacity: { value: 'POOL=N', help: "at most N of this pool's machines can run at once; repeatable" },
};

export const capacitiesFrom = (args: Arguments): Map<string, number> => new Map(args.all('capacity').map(readCapacity));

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
