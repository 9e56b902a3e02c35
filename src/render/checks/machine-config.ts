import { groupBy } from '../../lib/collections.js';
import { stringAt } from '../../lib/json.js';
import { CATALOGUE } from '../../lib/findings/catalogue.js';
import { isIgnored, type Problem } from '../../lib/findings/finding.js';
import type { Options } from '../../config/options.js';
import { NEWEST_KNOWN, type Minor } from '../../talos/config.js';
import { generates } from '../../talos/pipeline.js';
import {
  libraryOf,
  minorOf,
  MULTI_DOCUMENT_FROM,
  NEWEST_RELEASED,
  outlookFor,
  type Outlook,
} from '../../talos/versions.js';
import { machinesOf, type Machine } from '../machines.js';
import type { Renaming } from '../renaming.js';
import { problemsIn } from './machine-problems.js';

const statedVersion = ({ holder }: Machine): Minor | undefined => minorOf(stringAt(holder.value, 'talosVersion') ?? '');

export function outlookOf(machine: Machine, { providerVersion }: Options): Outlook {
  return outlookFor(statedVersion(machine), providerVersion, generates(machine.holder));
}

const doubted = (problem: Problem): Problem => ({ ...problem, isDoubtful: true });
const advised = (problem: Problem, advice: string): Problem => ({ ...problem, fix: `${problem.fix} ${advice}` });
const sameness = ({ code, path, says }: Problem): string => [code, ...path, says].join(' ');

/** An error stays one only if the config fails under every provider that it may meet. */
function machineProblems(machine: Machine, options: Options): Problem[] {
  const { likely, future } = outlookOf(machine, options);
  const isError = (problem: Problem): boolean =>
    CATALOGUE[problem.code].severity === 'error' && !problem.isDoubtful && !isIgnored(problem, options);
  const judged = likely.map((scenario) => problemsIn(machine, scenario));
  const warnings = judged.flat().filter((problem) => !isError(problem));
  const failing = judged.map((problems) => problems.filter(isError)).filter((errors) => errors.length > 0);
  const [errors] = failing;
  if (!errors) return warnings;

  const depends = (problem: Problem): Problem =>
    advised(
      doubted(problem),
      "With talosVersion unset, this depends on the provider's version: set one, or pass --provider-version.",
    );
  if (failing.length < likely.length) return [...errors.map(depends), ...warnings];
  if (future && !problemsIn(machine, future).some(isError)) {
    const advice = `Only a provider built with Talos 1.${future.library} would take it; --provider-version says which you have.`;
    return [...errors.map((error) => advised(doubted(error), advice)), ...warnings];
  }
  const { contract } = likely[0];
  if (contract > NEWEST_KNOWN && generates(machine.holder)) {
    const isSure = ({ code }: Problem): boolean => code === 'json-patch-multidoc' && !machine.isDoubtful;
    return [...errors.map((error) => (isSure(error) ? error : doubted(error))), ...warnings];
  }

  const isEverywhere = (error: Problem): boolean =>
    failing.every((others) => others.some((other) => sameness(other) === sameness(error)));
  const withVersion = (error: Problem): Problem => {
    // Only these turn on which config is generated.
    if (!generates(machine.holder) || !['patch-fails', 'json-patch-multidoc', 'schema-conflict'].includes(error.code))
      return error;
    if (options.providerVersion !== undefined)
      return advised(
        error,
        `This is for provider ${options.providerVersion}, which takes the config as Talos 1.${contract}.`,
      );
    return (statedVersion(machine) ?? 0) >= MULTI_DOCUMENT_FROM
      ? advised(error, 'This takes talosVersion at its word; for a provider older than that, pass --provider-version.')
      : error;
  };
  // Where each provider fails for a reason of its own, the oldest one's stands for them all.
  const settled = errors.some(isEverywhere)
    ? failing.flat().map((error) => (isEverywhere(error) ? withVersion(error) : depends(error)))
    : errors.map(withVersion);
  return [...(machine.isDoubtful ? settled.map(doubted) : settled), ...warnings];
}

function newerVersion(machine: Machine, options: Options): Problem[] {
  if (!generates(machine.holder) || outlookOf(machine, options).likely[0].contract <= NEWEST_KNOWN) return [];
  const says = `is for a Talos newer than 1.${NEWEST_KNOWN}, so it is judged by that version's rules, and what they find is a warning`;
  const fix = 'run talos-hash check --talosctl with a matching talosctl.';
  return [{ code: 'newer-talos-version', ...machine.holder.placeOf('talosVersion'), says, fix }];
}

function unknownProvider([machine]: readonly Machine[], { providerVersion }: Options): Problem[] {
  if (!machine || providerVersion === undefined || libraryOf(providerVersion) !== undefined) return [];
  const says = `is judged for provider ${providerVersion}, which is newer than we know: it is taken to be built with Talos 1.${NEWEST_RELEASED}, or with the talosVersion if that is newer`;
  const fix = 'state talosVersion in every config, so that little depends on the provider.';
  return [{ code: 'unknown-provider-version', resource: machine.holder.resource, path: [], says, fix }];
}

/** Builds each machine config as the provider and Sidero will, and judges it. */
export function machineConfigs(renaming: Renaming, machines: readonly Machine[] = machinesOf(renaming)): Problem[] {
  const { options } = renaming;
  const problems = machines.flatMap((machine) => [
    ...machineProblems(machine, options),
    ...newerVersion(machine, options),
  ]);
  // Several Servers, or several scenarios, often lead to one fault.
  const distinct = [...groupBy(problems, ({ resource }) => resource).values()].flatMap((own) =>
    [...groupBy(own, sameness).values()].map((same) => same.find(({ isDoubtful }) => !isDoubtful) ?? same[0]),
  );
  return [...distinct, ...unknownProvider(machines, options)];
}
