import type { Diff } from '../../release/results.js';
import { checkReleaseName } from '../../system/helm/records.js';
import { system } from '../../system/system.js';
import { readOneStream, say } from '../../system/terminal.js';
import { parseLine, type Command } from '../cli/command.js';
import { CLUSTER_FLAGS, connect } from '../cli/connect.js';
import { capacitiesFrom, CAPACITY_FLAG, DIFF_FLAGS, helmVersionFrom, printDiff } from '../cli/effects.js';
import type { Arguments, Flags } from '../cli/flags.js';
import { GITOPS_FLAGS, gitOpsRequest, lookupArguments, takeOperands } from '../cli/gitops.js';
import { hasTwoOperands, parseHelmLine } from '../cli/helm-line.js';
import { OPTION_FLAGS, optionsFrom } from '../cli/options.js';
import { UPGRADE_FLAGS, upgradeOrPlan } from '../upgrade/command.js';
import { planStream } from './helmreleases.js';

/** Those of `plan FILE`. `plan RELEASE CHART` takes the flags of `upgrade`. */
const FLAGS: Flags = {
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
};

async function planOfFile(args: Arguments): Promise<Diff> {
  takeOperands(args, 1);
  const capacities = capacitiesFrom(args);
  const [release, helmVersion] = [args.last('release'), helmVersionFrom(args)];
  if (release !== undefined) checkReleaseName(release);
  const options = optionsFrom(args);
  const input = await readOneStream(args.operands);
  const { cluster } = await connect(args, options.namespace);
  const clusterArgs = lookupArguments(cluster.connection);
  const request = { ...gitOpsRequest(args, options), clusterArgs, input, capacities, release, helmVersion };
  return planStream(request, { ...system, cluster, say });
}

export const command: Command = {
  usage: [
    "talos-hash plan RELEASE CHART [OPTIONS OF upgrade] [HELM'S FLAGS]",
    'talos-hash plan [FILE] [OPTIONS] [-- HELM ARGUMENTS]',
  ].join('\n       '),
  flags: FLAGS,
  parse: (words) =>
    hasTwoOperands(words, FLAGS)
      ? parseHelmLine(words, UPGRADE_FLAGS)
      : parseLine(words, { flags: FLAGS, passesOn: true }),
  run: (args) =>
    args.operands.length > 1 || args.helmFlags.length > 0
      ? upgradeOrPlan(args, 'plan')
      : printDiff(args, () => planOfFile(args)),
};
