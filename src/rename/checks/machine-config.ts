import { groupBy } from '../../base/collections.js';
import { stringAt } from '../../base/json.js';
import type { Code } from '../../findings/catalogue.js';
import type { Problem } from '../../findings/finding.js';
import { describe } from '../../kube/identity.js';
import { machinesOf, type Machine } from '../machines.js';
import type { Options } from '../../options/options.js';
import type { Renaming } from '../renaming.js';
import { build, type Build } from '../../talos/build.js';
import { laterCreator, nameOfStep, overwrites } from '../../talos/causes.js';
import { ConfigFailure, NEWEST_KNOWN } from '../../talos/config.js';
import { flawsWhere, schemaConflicts, type Flaw } from '../../talos/conflicts.js';
import { DEFAULT_DHCP_LOST, RESTRICTED_LABELS, splitLinks, WORKER_TAINTS } from '../../talos/hazards.js';
import { generates, type Step } from '../../talos/pipeline.js';
import { KERNEL_ARGUMENTS, refusals } from '../../talos/refusals.js';
import { printablePath } from '../../talos/unknown.js';
import { minorOf, scenariosFor, type Scenario } from '../../talos/versions.js';

const statedVersion = ({ holder }: Machine): number | undefined =>
  minorOf(stringAt(holder.value, 'talosVersion') ?? '');

export function scenariosOf(machine: Machine, { providerVersion }: Options): Scenario[] {
  return scenariosFor(statedVersion(machine), providerVersion);
}

/** A finding stands where the step was written, and names the config if that is another object's. */
function at({ holder }: Machine, { place }: Step, code: Code, says: string, fix: string): Problem {
  const whose = place.resource === holder.resource ? '' : ` (in the config of ${describe(holder.resource)})`;
  return { code, ...place, says: says + whose, fix };
}

function failureOf(machine: Machine, step: Step, { reason, message, missing }: ConfigFailure): Problem[] {
  if (reason === 'unknowable') return [];
  if (reason === 'conflict')
    return [
      at(machine, step, 'schema-conflict', `yields a config in which ${message}`, 'keep one document for that name.'),
    ];
  if (reason === 'invalid')
    return [
      at(
        machine,
        step,
        'invalid-machine-config',
        `yields a config that Talos cannot load: ${message}`,
        'correct it as the message says.',
      ),
    ];
  if (reason === 'multi-document') {
    const isEmpty =
      step.form === 'strategic' && !/^\s*[^\s#]/m.test(stringAt(step.patch)?.replace(/^---.*/gm, '') ?? '');
    const [what, fix] = isEmpty
      ? [
          'an empty strategic patch that Talos takes for a JSON one',
          'move the Helm "if" out, so that it leaves no list entry behind.',
        ]
      : ['a JSON patch', 'write it as a strategic patch, in strategicPatches.'];
    return [
      at(
        machine,
        step,
        'json-patch-multidoc',
        `has ${what} against a config of several documents, as every generated one is from Talos 1.12`,
        fix,
      ),
    ];
  }
  const creator = missing === undefined ? undefined : laterCreator(step, missing, machine.steps);
  const why =
    missing === undefined
      ? message
      : `${missing} does not exist${creator ? ` until ${nameOfStep(creator.step)} creates it` : ''}`;
  const fix =
    creator?.fix ??
    (step.form === 'json'
      ? 'correct the path, add its parent first, or use a strategic patch, which creates parents.'
      : 'delete only what exists.');
  return [
    {
      ...at(machine, step, 'patch-fails', `has a patch that does not apply: ${why}`, fix),
      value: stringAt(step.patch, 'path'),
    },
  ];
}

function judge(machine: Machine, result: Build): { errors: Problem[]; warnings: Problem[] } {
  const { applied, config, failed } = result;
  const warnings = overwrites(result).map(({ step, earlier, lost, fix }) =>
    at(
      machine,
      step,
      'patch-overwritten',
      `has a patch that wipes out ${printablePath(lost)}, which ${nameOfStep(earlier)} set`,
      fix,
    ),
  );
  if (failed) return { errors: failureOf(machine, failed.step, failed.failure), warnings };

  const report = (code: Code, flaws: readonly Flaw[]): Problem[] =>
    flaws.flatMap((flaw) => {
      const step = applied[applied.findLastIndex((each) => !flaw.isIn(each.config())) + 1]?.step;
      return step ? [at(machine, step, code, `yields a config that ${flaw.says}`, flaw.fix)] : [];
    });
  const kernelArguments = report('invalid-machine-config', flawsWhere(config, [KERNEL_ARGUMENTS]));
  return {
    errors: [
      ...report('schema-conflict', schemaConflicts(config)),
      ...report('invalid-machine-config', refusals(config)),
      ...(machine.isMetal ? kernelArguments : []),
    ],
    warnings: [
      ...warnings,
      ...(machine.isMetal ? [] : kernelArguments.map(doubted)),
      ...report('split-link', splitLinks(config)),
      ...report('default-dhcp-lost', flawsWhere(config, [DEFAULT_DHCP_LOST])),
      ...report('worker-node-taints', flawsWhere(config, [WORKER_TAINTS])),
      ...report('restricted-node-label', flawsWhere(config, [RESTRICTED_LABELS])),
    ],
  };
}

const doubted = (problem: Problem): Problem => ({ ...problem, isDoubtful: true });
const withAdvice =
  (advice: string) =>
  (problem: Problem): Problem => ({ ...problem, fix: `${problem.fix} ${advice}` });

function machineProblems(machine: Machine, options: Options): Problem[] {
  const scenarios = scenariosOf(machine, options);
  const judged = scenarios.map((scenario) => judge(machine, build(machine.steps, scenario)));
  const warnings = judged.flatMap((each) => each.warnings);
  const errors = judged.find((each) => each.errors.length > 0)?.errors ?? [];
  const { holder } = machine;

  if (judged.some((each) => each.errors.length === 0)) {
    const advice = withAdvice(
      "With talosVersion unset, this depends on the provider's version: set one, or pass --provider-version.",
    );
    return [...errors.map(doubted).map(advice), ...warnings];
  }
  if (scenarios.some(({ contract }) => contract > NEWEST_KNOWN) && generates(holder)) {
    return [...errors.map((error) => (error.code === 'json-patch-multidoc' ? error : doubted(error))), ...warnings];
  }
  const stated = statedVersion(machine);
  const advice =
    options.providerVersion !== undefined
      ? `This is for provider ${options.providerVersion}, which takes the config as Talos 1.${scenarios[0]?.contract}.`
      : `This takes talosVersion at its word; for a provider older than that, pass --provider-version.`;
  const isByVersion = generates(holder) && (options.providerVersion !== undefined || (stated ?? 0) >= 12);
  const settled = isByVersion ? errors.map(withAdvice(advice)) : errors;
  return [...settled.map((error) => (machine.isDoubtful ? doubted(error) : error)), ...warnings];
}

function newerVersion(machine: Machine, options: Options): Problem[] {
  if (!generates(machine.holder) || scenariosOf(machine, options).every(({ contract }) => contract <= NEWEST_KNOWN))
    return [];
  const says = `is for a Talos newer than 1.${NEWEST_KNOWN}, so it is judged by that version's rules, and what they find is a warning`;
  return [
    {
      code: 'newer-talos-version',
      ...machine.holder.placeOf('talosVersion'),
      says,
      fix: 'run talos-hash check --talosctl with a matching talosctl.',
    },
  ];
}

/** Builds each machine config as the provider and Sidero will, and judges it. */
export function machineConfigs(renaming: Renaming, machines: readonly Machine[] = machinesOf(renaming)): Problem[] {
  const problems = machines.flatMap((machine) => [
    ...machineProblems(machine, renaming.options),
    ...newerVersion(machine, renaming.options),
  ]);
  // Several Servers, or several scenarios, often lead to one fault.
  return [...groupBy(problems, ({ resource }) => resource).values()].flatMap((own) =>
    [...groupBy(own, ({ code, path, says }) => [code, ...path, says].join(' ')).values()].map(
      (same) => same.find(({ isDoubtful }) => !isDoubtful) ?? same[0],
    ),
  );
}
