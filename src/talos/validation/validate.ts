import { ConfigFailure, type Config } from '../config.js';
import { lastVersionOfRule } from '../known-versions.js';
import { Build, MAX_TRACED_FAULTS } from '../patching/build.js';
import type { Step } from '../patching/steps.js';
import { RULES } from '../rules/all.js';
import { decodeDocument, encodeConfig } from '../schema/documents.js';
import { nodeOf, type MachineContext, type TalosNode } from './node.js';
import type { Fault, Rule } from './rule.js';

/** A fault, traced to the step that introduced it. */
export interface Violation {
  rule: Rule;
  fault: Fault;
  step: Step;
}

function faultsOf(rule: Rule, node: TalosNode): Fault[] {
  const { since = 0, only = node.role } = rule;
  const until = lastVersionOfRule(rule.id) ?? Infinity;
  if (node.talos < since || node.talos > until || only !== node.role) return [];
  const faults: Fault[] = [];
  rule.find(node).forEach((found) => found && faults.push(typeof found === 'string' ? { says: found } : found));
  return faults;
}

/**
 * JSON patches leave scalars untyped. Halfway through a list of JSON patches a config may not parse, and then stays
 * as it is.
 */
function asNodeReadsIt(config: Config): Config {
  try {
    // The newest Talos reads every field, and the oldest writes every empty one out for the rules to see.
    return encodeConfig(
      config.map((document) => decodeDocument(document, Infinity)),
      0,
    );
  } catch (error) {
    if (error instanceof ConfigFailure) return config;
    throw error;
  }
}

/** Every rule that a finished config breaks. */
export function violationsOf(build: Build, context: MachineContext): Violation[] {
  const nodeFor = (config: Config): TalosNode =>
    nodeOf(build.hasRunOperations ? asNodeReadsIt(config) : config, build.provider.contract, context);
  const node = nodeFor(build.config);
  return RULES.flatMap((rule) => {
    const faults = faultsOf(rule, node);
    if (faults.length === 0) return [];
    return faults.slice(0, MAX_TRACED_FAULTS).map((fault, index) => {
      const step = build.stepThatIntroduced((config) =>
        faultsOf(rule, nodeFor(config)).some(({ says }) => says === fault.says),
      );
      const more = index === MAX_TRACED_FAULTS - 1 ? faults.length - MAX_TRACED_FAULTS : 0;
      return {
        rule,
        step,
        fault: more > 0 ? { ...fault, says: `${fault.says} (and ${more} more of the sort)` } : fault,
      };
    });
  });
}
