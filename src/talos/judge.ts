import type { RuleId } from '../lib/findings/rules.js';
import { MOST_TRACED, type Build } from './build.js';
import { ConfigFailure, type Config } from './config.js';
import { decodeDocument, encodeConfig } from './documents.js';
import type { Step } from './pipeline.js';
import type { Fault, Rule } from './rule.js';
import { RULES } from './rules/all.js';
import { subjectOf, type Subject, type Surroundings } from './subject.js';

export interface Breach {
  id: RuleId;
  rule: Rule;
  fault: Fault;
  /** The one that brought it in. */
  step: Step;
}

const ALL_RULES = (Object.keys(RULES) as RuleId[]).map((id) => ({ id, rule: RULES[id] }));

function faultsBy(rule: Rule, subject: Subject): Fault[] {
  const { since = 0, until = Infinity, only = subject.role } = rule;
  if (subject.talos < since || subject.talos > until || only !== subject.role) return [];
  const faults: Fault[] = [];
  rule.find(subject).forEach((found) => found && faults.push(typeof found === 'string' ? { says: found } : found));
  return faults;
}

/** As the node parses it. Halfway through a list of JSON patches a config may not parse, and then stays as it is. */
function parsed(config: Config): Config {
  try {
    return encodeConfig(config.map((document) => decodeDocument(document, Infinity)));
  } catch (error) {
    if (error instanceof ConfigFailure) return config;
    throw error;
  }
}

/** Every rule that a finished config breaks. */
export function breachesOf(build: Build, surroundings: Surroundings): Breach[] {
  const subjectFor = (config: Config): Subject =>
    subjectOf(build.hasRunOperations ? parsed(config) : config, build.scenario.contract, surroundings);
  const subject = subjectFor(build.config);
  return ALL_RULES.flatMap(({ id, rule }) => {
    const faults = faultsBy(rule, subject);
    if (faults.length === 0) return [];
    return faults.slice(0, MOST_TRACED).map((fault, index) => {
      const step = build.stepThatBrought((config) =>
        faultsBy(rule, subjectFor(config)).some(({ says }) => says === fault.says),
      );
      const more = index === MOST_TRACED - 1 ? faults.length - MOST_TRACED : 0;
      return {
        id,
        rule,
        step,
        fault: more > 0 ? { ...fault, says: `${fault.says} (and ${more} more of the sort)` } : fault,
      };
    });
  });
}
