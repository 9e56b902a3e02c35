import { unique } from '../../lib/collections.js';
import { UsageError } from '../../lib/errors.js';
import { didYouMean } from '../../lib/text.js';
import { fails, toFindings, type Finding } from '../../lib/findings/finding.js';
import { describe } from '../../lib/kube/identity.js';
import type { Resource } from '../../lib/kube/resource.js';
import { machineConfigs, outlookOf } from '../../render/checks/machine-config.js';
import { machinesOf, type Machine } from '../../render/machines.js';
import type { Renaming } from '../../render/renaming.js';
import { runRender, type GivenOptions, type Input } from '../../render/render.js';
import { oneLine } from '../../lib/format.js';
import { redacted } from '../../lib/secrets/show.js';
import { Build } from '../../talos/build.js';
import { nameOfStep } from '../../talos/causes.js';
import { NEWEST_KNOWN } from '../../talos/config.js';
import { isSidero } from '../../talos/holders.js';
import { generates } from '../../talos/pipeline.js';
import { blockLines } from '../../lib/yaml/write.js';

interface Preview {
  text: string;
  machine: Machine;
  /** The objects whose findings bear on it. */
  involved: Resource[];
}

function findServer({ resources }: Renaming, name: string): Resource {
  const servers = resources.filter((resource) => isSidero(resource) && resource.kind === 'Server');
  const server = servers.find((each) => each.name === name);
  if (server) return server;
  throw new UsageError(
    `the stream has no Server "${name}"; ${
      didYouMean(
        name,
        servers.flatMap((each) => each.name ?? []),
      ) || 'it has none at all'
    }`.trim(),
  );
}

function findMachine(renaming: Renaming, wanted: string | undefined, server: Resource | undefined): Machine {
  const newNames = new Map(renaming.templates.map(({ resource, name, sourceName }) => [resource, [name, sourceName]]));
  const namesOf = ({ holder: { resource } }: Machine): string[] =>
    [resource.name ?? '', ...(newNames.get(resource) ?? [])].flatMap((name) => [
      name,
      `${resource.namespace}/${name}`,
      `${resource.kind}/${name}`,
    ]);
  const machines = machinesOf(renaming, server);
  const matches = machines.filter((machine) => wanted === undefined || namesOf(machine).includes(wanted));
  // Of a control plane, "controlplane" comes after "init" and serves all machines but the first.
  const machine = matches.at(-1);
  if (machine && unique(matches.map(({ holder }) => holder.resource)).length === 1) return machine;
  const choices = unique((machine ? matches : machines).map(({ holder }) => describe(holder.resource))).join(', ');
  if (choices === '') throw new UsageError('the stream has no TalosConfigTemplate or TalosControlPlane');
  throw new UsageError(
    `${machine ? 'several configs fit' : `no config is named "${wanted}"`}; give --template [NAMESPACE/|KIND/]NAME for one of: ${choices}`,
  );
}

/** The machine config once every patch is applied, or up to the first step that cannot be. */
function previewOf(renaming: Renaming, template: string | undefined, serverName: string | undefined): Preview {
  const server = serverName === undefined ? undefined : findServer(renaming, serverName);
  const machine = findMachine(renaming, template, server);
  const steps = machine.steps.filter(({ owner }) => server !== undefined || owner.kind !== 'Server');
  const { likely, future } = outlookOf(machine, renaming.options);
  const builds = [...likely.toReversed(), ...(future ? [future] : [])].map((each) => new Build(steps, each));
  const { config, failed, scenario } = builds.find((each) => !each.failed) ?? (builds[0] as Build);

  const notes = [
    `The machine config of ${unique(steps.map(({ owner }) => describe(owner))).join(', then ')}.`,
    ...(generates(machine.holder)
      ? [
          `Generated as for Talos 1.${Math.min(scenario.contract, NEWEST_KNOWN)}${likely.length > 1 ? ', since talosVersion is unset' : ''}.`,
        ]
      : []),
    ...(machine.server && !server ? ['A Server may patch it further: see --server.'] : []),
    ...(failed ? [`INCOMPLETE: it stops before ${nameOfStep(failed.step)}: ${failed.failure.message}.`] : []),
  ];
  const documents = config.map((document) => `${blockLines(redacted(document, renaming.options)).join('\n')}\n`);
  return {
    text: notes.map((note) => `# ${oneLine(note)}\n`).join('') + documents.join('---\n'),
    machine: { ...machine, steps },
    involved: unique(steps.flatMap(({ owner, place }) => [owner, place.resource])),
  };
}

export interface PreviewRequest {
  input: Input;
  options: GivenOptions;
  template: string | undefined;
  server: string | undefined;
}

/** `text` is missing when the findings that bear on this config are errors. */
export function preview({ input, options, template, server }: PreviewRequest): { findings: Finding[]; text?: string } {
  const { renaming, report } = runRender(input, options);
  if (!renaming) return { findings: report.findings };
  const { text, involved, machine } = previewOf(renaming, template, server);
  const unreadable = renaming.problems.filter(
    ({ code, resource }) => code === 'invalid-config-patch' || involved.includes(resource),
  );
  const findings = toFindings([...unreadable, ...machineConfigs(renaming, [machine])], renaming.options);
  return fails(findings, renaming.options) ? { findings } : { findings, text };
}
