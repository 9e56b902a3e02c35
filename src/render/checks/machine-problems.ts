import { stringAt } from '../../lib/json.js';
import type { Code } from '../../lib/findings/catalogue.js';
import type { Problem } from '../../lib/findings/finding.js';
import { describe } from '../../lib/kube/identity.js';
import { Build } from '../../talos/build.js';
import { laterCreator, nameOfStep, overwrites } from '../../talos/causes.js';
import type { ConfigFailure } from '../../talos/config.js';
import { breachesOf, type Breach } from '../../talos/judge.js';
import type { Step } from '../../talos/pipeline.js';
import { RULES } from '../../talos/rules/all.js';
import { printablePath } from '../../talos/unknown.js';
import type { Scenario } from '../../talos/versions.js';
import { flowText } from '../../lib/yaml/write.js';
import { surroundingsOf, type Machine } from '../machines.js';

/** A finding stands where the step was written, and names the config if that is another object's. */
function at({ holder }: Machine, { place }: Step, code: Code, says: string, fix: string): Problem {
  const whose = place.resource === holder.resource ? '' : ` (in the config of ${describe(holder.resource)})`;
  return { code, ...place, says: says + whose, fix };
}

function multiDocument(machine: Machine, step: Step): Problem {
  const isEmpty = step.form === 'strategic' && !/^\s*[^\s#]/m.test(stringAt(step.patch)?.replace(/^---.*/gm, '') ?? '');
  const [what, fix] = isEmpty
    ? [
        'an empty strategic patch that Talos takes for a JSON one',
        'move the Helm "if" out, so that it leaves no list entry behind.',
      ]
    : ['a JSON patch', 'write it as a strategic patch, in strategicPatches.'];
  const says = `has ${what} against a config of several documents, as every generated one is from Talos 1.12`;
  return at(machine, step, 'json-patch-multidoc', says, fix);
}

function doesNotApply(machine: Machine, step: Step, { message, missing }: ConfigFailure): Problem {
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
  return {
    ...at(machine, step, 'patch-fails', `has a patch that does not apply: ${why}`, fix),
    value: stringAt(step.patch, 'path'),
  };
}

function failureOf(machine: Machine, step: Step, failure: ConfigFailure): Problem[] {
  const { reason, message, misfit } = failure;
  switch (reason) {
    case 'unknowable':
      return [];
    case 'conflict':
      return [
        at(machine, step, 'schema-conflict', `yields a config in which ${message}`, 'keep one document for that name.'),
      ];
    case 'invalid': {
      const rule = misfit?.isUnknown ? 'unknown-key' : 'unloadable';
      const says = `yields a config that Talos cannot load: ${message}`;
      return [{ ...at(machine, step, RULES[rule].code, says, misfit?.advice || RULES[rule].fix), rule }];
    }
    case 'multi-document':
      return [multiDocument(machine, step)];
    case 'does-not-apply':
      return [doesNotApply(machine, step, failure)];
  }
}

function problemOf(machine: Machine, { id, rule, fault, step }: Breach): Problem {
  const { says, field, patch, isDoubtful } = fault;
  const fix = (fault.fix ?? rule.fix) + (patch ? ` Or add this strategic patch: ${flowText(patch)}` : '');
  const problem =
    field === undefined
      ? at(machine, step, rule.code, `yields a config that ${says}`, fix)
      : { code: rule.code, ...machine.holder.placeOf(field), says, fix };
  return { ...problem, rule: id, isDoubtful };
}

/** What is wrong with a machine's config under one provider. */
export function problemsIn(machine: Machine, scenario: Scenario): Problem[] {
  const build = new Build(machine.steps, scenario);
  const overwritten = overwrites(build).map(({ step, earlier, lost, fix }) =>
    at(
      machine,
      step,
      'patch-overwritten',
      `has a patch that wipes out ${printablePath(lost)}, which ${nameOfStep(earlier)} set`,
      fix,
    ),
  );
  if (build.failed) return [...failureOf(machine, build.failed.step, build.failed.failure), ...overwritten];
  return [...overwritten, ...breachesOf(build, surroundingsOf(machine)).map((breach) => problemOf(machine, breach))];
}
