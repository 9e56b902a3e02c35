import { unique } from '../lib/collections.js';
import { CORE_GROUP, isProviderGroup } from '../lib/kube/groups.js';
import { pluralOf } from '../lib/kube/rbac.js';
import { ANNOTATION, annotationOf, type Resource, type ResourceSource } from '../lib/kube/resource.js';
import type { Options } from '../config/options.js';
import { SIDERO_GROUP } from '../talos/config-specs.js';
import { ALL_CHECKS } from './checks/all.js';
import type { RenameOptions } from './renaming.js';

/** For each kind being renamed, the text that any mention of it must hold, as a kind and as a resource. */
export function kindWords({ kinds }: Options): string[] {
  const longestPiece = (pattern: string): string => pattern.split('*').sort((a, b) => b.length - a.length)[0] ?? '';
  return kinds.flatMap((kind) => [longestPiece(kind), longestPiece(pluralOf(kind))]);
}

/**
 * An earlier template that `--previous` emitted again. It is there so that Helm can roll back, and is never renamed.
 */
export function isCarried({ group, value }: Resource): boolean {
  return isProviderGroup(group) && annotationOf(value, ANNOTATION.carried) === 'true';
}

/** What the renaming itself reads beside the kinds being renamed: our own documents, and whatever they can patch. */
const RENAMING_WORDS = ['talos-hash', 'TalosConfigTemplate', 'TalosControlPlane', SIDERO_GROUP];

/** The resources that the renaming and the checks need. The rest of the stream is never parsed. */
export function gatherResources(source: ResourceSource, options: RenameOptions): Resource[] {
  const words = unique([
    ...kindWords(options),
    ...RENAMING_WORDS,
    ...ALL_CHECKS.flatMap(({ needs = [] }) => needs),
    ...(options.outputOnly ? [] : [CORE_GROUP]),
  ]);
  const blockWords = unique(ALL_CHECKS.flatMap(({ needsBlocksOf = [] }) => needsBlocksOf));
  const mayHoldBlock = (text: string): boolean => /[|>]/.test(text) && blockWords.some((word) => text.includes(word));
  const ours = source.mentioning(words, mayHoldBlock);
  // A rule about "*", or a Job whose script is in a ConfigMap, can concern a template without naming its kind.
  const all = ours.length > 0 ? source.mentioning([...words, 'resourceNames', 'Job'], mayHoldBlock) : ours;
  return all.filter((resource) => !isCarried(resource));
}
