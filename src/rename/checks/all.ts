import { toFindings, type Finding, type Problem } from '../../findings/finding.js';
import type { Plan } from '../renaming.js';
import { emptyFlowValues, finalNewlines, foldedBlocks } from './helm.js';
import { staleDigests } from '../../pools/history.js';
import { ambiguousNames, unmatchedNames, unreferencedTemplates } from './links.js';
import { machineConfigs } from './machine-config.js';
import { duplicateTemplates, nameCollisions } from './names.js';
import { jobRights } from './rights.js';
import { missingReplacePaths, unhashedInputs, unmovedCommands, unmovedMentions } from './scripts.js';

type Check = (plan: Plan) => Problem[];

/** Whether every name means exactly one thing. These also run on the output. */
export const AGREEMENT_CHECKS: readonly Check[] = [
  ({ problems }) => problems,
  unmatchedNames,
  ambiguousNames,
  duplicateTemplates,
  nameCollisions,
];

export const ALL_CHECKS: readonly Check[] = [
  ...AGREEMENT_CHECKS,
  unreferencedTemplates,
  finalNewlines,
  foldedBlocks,
  emptyFlowValues,
  unhashedInputs,
  missingReplacePaths,
  unmovedCommands,
  unmovedMentions,
  jobRights,
  machineConfigs,
  staleDigests,
];

export function runChecks(plan: Plan, checks: readonly Check[]): Finding[] {
  return toFindings(
    checks.flatMap((check) => check(plan)),
    plan.options,
  );
}
