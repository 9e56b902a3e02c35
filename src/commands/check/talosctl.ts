import { UsageError } from '../../lib/errors.js';
import type { Say } from '../../system/terminal.js';
import type { Problem } from '../../lib/findings/finding.js';
import { describe } from '../../lib/kube/identity.js';
import type { Talosctl } from '../../system/talosctl.js';
import { outlookOf } from '../../render/checks/machine-config.js';
import { machinesOf, type Machine } from '../../render/machines.js';
import type { Renaming } from '../../render/renaming.js';
import { Build } from '../../talos/build.js';
import type { Config } from '../../talos/config.js';
import { mayBlameStandIn, redactOutput, withStandIns } from '../../talos/stand-ins.js';
import { newestIn } from '../../talos/survey.js';
import { minorOf, type Scenario } from '../../talos/versions.js';

export type Validator = (renaming: Renaming) => Promise<Problem[]>;

interface Judgement {
  config: Config;
  complaint: string | undefined;
}

/** With no mode, a machine on Sidero is metal and any other is cloud. */
export async function talosctlValidator(talosctl: Talosctl, mode: string | undefined): Promise<Validator> {
  const version = await talosctl.version();
  const known = minorOf(version) ?? 0;
  const complaints = new Map<string, string | undefined>();

  /** Undefined if the config cannot be built, which another check reports. */
  const judge = async (machine: Machine, scenario: Scenario, ownMode: string): Promise<Judgement | undefined> => {
    const { config, failed } = new Build(machine.steps, scenario);
    if (failed) return undefined;
    const text = withStandIns(config);
    if (!complaints.has(ownMode + text)) complaints.set(ownMode + text, await talosctl.validate(text, ownMode));
    return { config, complaint: complaints.get(ownMode + text) };
  };

  return async (renaming) => {
    const problems: Problem[] = [];
    for (const machine of machinesOf(renaming)) {
      const { likely } = outlookOf(machine, renaming.options);
      const ownMode = mode ?? (machine.isMetal ? 'metal' : 'cloud');
      const judgements: Judgement[] = [];
      for (const scenario of likely) {
        const judgement = await judge(machine, scenario, ownMode);
        if (judgement) judgements.push(judgement);
      }
      const { config, complaint } = judgements.find((each) => each.complaint !== undefined) ?? {};
      if (config === undefined || complaint === undefined) continue;
      const doubts = [
        Math.max(likely[0].contract, newestIn(config).since) > known && 'This talosctl is older than the config.',
        judgements.some((each) => each.complaint === undefined) &&
          "With talosVersion unset, this depends on the provider's version.",
        mayBlameStandIn(config, complaint) && 'It may be about a stand-in for a run-time value.',
        machine.isMetal &&
          (!machine.server || machine.isDoubtful) &&
          /disk/.test(complaint) &&
          'A Server may supply the disk.',
      ].filter(Boolean);
      problems.push({
        code: 'talosctl-invalid',
        resource: machine.holder.resource,
        path: machine.holder.path,
        says: `yields a config${machine.server ? `, on ${describe(machine.server)},` : ''} that talosctl ${version} refuses in ${ownMode} mode: ${redactOutput(config, complaint)}`,
        fix: ['talos-hash preview shows the config.', ...doubts].join(' '),
        isDoubtful: doubts.length > 0,
      });
    }
    return problems;
  };
}

/** Asks talosctl about the configs, if one is at hand that knows their version. */
export async function talosctlProblems(renaming: Renaming, talosctl: Talosctl, say: Say): Promise<Problem[]> {
  const version = await talosctl.version().catch((error: unknown) => {
    if (error instanceof UsageError) return undefined;
    throw error;
  });
  const machines = machinesOf(renaming);
  const isKnown = (machine: Machine): boolean =>
    outlookOf(machine, renaming.options).likely.some(({ contract }) => contract <= (minorOf(version ?? '') ?? 0));
  if (machines.length === 0) return [];
  if (version === undefined || !machines.every(isKnown)) {
    say(
      `Checking machine configs by our own rules alone: ${version ? `talosctl ${version} is older than they are` : 'there is no talosctl'}`,
    );
    return [];
  }
  say(`Validating machine configs with talosctl ${version}`);
  const validate = await talosctlValidator({ ...talosctl, version: () => Promise.resolve(version) }, undefined);
  return validate(renaming);
}
