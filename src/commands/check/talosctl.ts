import type { Problem } from '../../findings/finding.js';
import { describe } from '../../kube/identity.js';
import type { Talosctl } from '../../ports/programs.js';
import { scenariosOf } from '../../rename/checks/machine-config.js';
import { machinesOf } from '../../rename/machines.js';
import type { Renaming } from '../../rename/renaming.js';
import { build } from '../../talos/build.js';
import { generates } from '../../talos/pipeline.js';
import { mayBlameStandIn, redactOutput, withStandIns } from '../../talos/stand-ins.js';
import { minorOf } from '../../talos/versions.js';

export type Validator = (renaming: Renaming) => Promise<Problem[]>;

/** With no mode, a machine on Sidero is metal and any other is cloud. */
export async function talosctlValidator(talosctl: Talosctl, mode: string | undefined): Promise<Validator> {
  const version = await talosctl.version();
  const known = minorOf(version) ?? 0;
  const complaints = new Map<string, string | undefined>();

  return async (renaming) => {
    const problems: Problem[] = [];
    for (const machine of machinesOf(renaming)) {
      const scenarios = scenariosOf(machine, renaming.options);
      const scenario = scenarios.findLast(({ contract }) => contract <= known) ?? scenarios[0];
      const result = scenario && build(machine.steps, scenario);
      const config = result?.failed ? undefined : result?.config;
      if (!scenario || !config) continue;

      const [text, ownMode] = [withStandIns(config), mode ?? (machine.isMetal ? 'metal' : 'cloud')];
      if (!complaints.has(ownMode + text)) complaints.set(ownMode + text, await talosctl.validate(text, ownMode));
      const complaint = complaints.get(ownMode + text);
      if (complaint === undefined) continue;
      const doubts = [
        scenario.contract > known && 'This talosctl is older than the config.',
        generates(machine.holder) &&
          scenarios.length > 1 &&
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
