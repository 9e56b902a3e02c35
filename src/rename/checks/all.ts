import { toFindings, type Finding, type Problem } from '../../findings/finding.js';
import type { Renaming } from '../renaming.js';
import { emptyFlowValues, finalNewlines, foldedBlocks } from './helm.js';
import { staleDigests } from '../../pools/history.js';
import { ambiguousNames, unmatchedNames, unreferencedTemplates } from './links.js';
import { machineConfigs } from './machine-config.js';
import { duplicateTemplates, nameCollisions } from './names.js';
import { jobRights } from './rights.js';
import { missingReplacePaths, unexaminedScripts, unhashedInputs, unmovedCommands, unmovedMentions } from './scripts.js';

type Check = (renaming: Renaming) => Problem[];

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
  unexaminedScripts,
  unhashedInputs,
  missingReplacePaths,
  unmovedCommands,
  unmovedMentions,
  jobRights,
  machineConfigs,
  staleDigests,
];

export function runChecks(renaming: Renaming, checks: readonly Check[]): Finding[] {
  return toFindings(
    checks.flatMap((check) => check(renaming)),
    renaming.options,
  );
}
