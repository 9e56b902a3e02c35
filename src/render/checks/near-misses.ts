// A misspelt kind or group makes the renaming skip a template or a reference, and no other check would notice.
import { distance } from 'fastest-levenshtein';
import { unique } from '../../lib/collections.js';
import { stringAt, walk, type Path } from '../../lib/json.js';
import { hasPlaceholder } from '../../lib/placeholder.js';
import { matchesGlob, nearest } from '../../lib/text.js';
import { isClusterApiGroup, isProviderGroup } from '../../lib/kube/groups.js';
import { isTemplateKind } from '../../capi/kinds.js';
import type { Problem } from '../../lib/findings/finding.js';
import { inNamespace } from '../../lib/kube/identity.js';
import { findReferences, groupNamedBy } from '../../lib/kube/references.js';
import { DEFAULT_OPTIONS, isRenamedKind } from '../../config/options.js';
import type { Renaming } from '../renaming.js';
import { isOwnDocument } from '../shared-patches.js';
import { Targets } from '../targets.js';

/** Any object that can name a template has one of these words. */
export const REFERENCE_WORDS = ['configRef', 'infrastructureRef', 'ClusterClass'];
const REFERENCE_KEYS = ['configRef', 'infrastructureRef', 'infrastructureTemplate', 'ref', 'templateRef'];

const normalised = (kind: string): string => kind.trim().toLowerCase().replace(/s$/, '');

/** The first part of the API group that a reference at this place must have. */
function providerAt(path: Path): string | undefined {
  if (!REFERENCE_KEYS.includes(String(path.at(-1)))) return undefined;
  if (path.includes('bootstrap')) return 'bootstrap';
  return path.some((step) => /infrastructure/i.test(String(step))) ? 'infrastructure' : undefined;
}

/** References with the name of a template that we rename, but a misspelt or missing kind, or a wrong group. */
export function malformedReferences({ resources, templates, options }: Renaming): Problem[] {
  const targets = new Targets(options.asIs ? [] : templates.filter(({ managed }) => managed));
  const problems: Problem[] = [];
  for (const resource of resources.filter(({ group, kind }) => isClusterApiGroup(group) && !isTemplateKind(kind))) {
    walk(resource.value, (value, path) => {
      const provider = providerAt(path);
      if (provider === undefined) return;
      const [kind, name = '', namespace] = ['kind', 'name', 'namespace'].map((key) => stringAt(value, key));
      const group = groupNamedBy(value);
      const [meant] = inNamespace(targets.named(name), namespace || resource.namespace).filter(
        (template) =>
          template.group.startsWith(`${provider}.`) && (!kind || normalised(kind) === normalised(template.kind)),
      );
      const hasWrongGroup =
        group !== undefined && !isProviderGroup(group) && !hasPlaceholder(stringAt(value, 'apiVersion') ?? group);
      if (!meant || (kind === meant.kind && !hasWrongGroup)) return;
      const fault = kind === meant.kind ? 'another API group' : kind ? `the kind ${JSON.stringify(kind)}` : 'no kind';
      problems.push({
        code: 'malformed-reference',
        resource,
        path: [...path, 'name'],
        value: name,
        says: `names a ${meant.kind} with ${fault}, and would be left behind when that is renamed`,
        fix: kind === meant.kind ? `use the API group ${meant.group}.` : `write kind: ${meant.kind}.`,
      });
    });
  }
  return problems;
}

/** Entries of `--kinds` that match nothing, where that looks like a mistake. One list may well serve several charts. */
export function unmatchedKinds({ resources, templates, options }: Renaming): Problem[] {
  const unmatched = options.kinds.filter(
    (pattern) => !DEFAULT_OPTIONS.kinds.includes(pattern) && !templates.some(({ kind }) => matchesGlob(pattern, kind)),
  );
  if (unmatched.length === 0) return [];
  // A template that is not being renamed may not have been parsed, so the references to it count too.
  const mentions = resources
    .flatMap((resource) => [{ ...resource, resource, path: ['kind'] }, ...findReferences(resource)])
    .filter(({ group, kind }) => isTemplateKind(kind) && (group === undefined || isProviderGroup(group)));
  const notRenamed = mentions.filter(({ kind }) => !isRenamedKind(kind, options));
  const hasRequired = resources.some((resource) => isOwnDocument(resource) && resource.kind === 'Required');

  return unmatched.flatMap((pattern): Problem[] => {
    if (mentions.some(({ kind }) => matchesGlob(pattern, kind))) return [];
    const meant = nearest(pattern, unique(notRenamed.map(({ kind }) => kind)));
    const mention = notRenamed.find(({ kind }) => kind === meant);
    if (!mention || meant === undefined) return [];
    const isNear = distance(normalised(pattern), normalised(meant)) <= 2;
    // Two providers' kinds can be as close as MetalMachineTemplate and Metal3MachineTemplate.
    const isTypo =
      matchesGlob(normalised(pattern), normalised(meant)) || (isNear && DEFAULT_OPTIONS.kinds.includes(meant));
    const requiredButNothingRenamed = templates.length === 0 && hasRequired;
    if (!isTypo && !isNear && !requiredButNothingRenamed) return [];
    return [
      {
        code: 'unmatched-kind',
        resource: mention.resource,
        path: mention.path,
        isDoubtful: !isTypo && !requiredButNothingRenamed,
        says: `${mention.resource.kind === meant ? 'is' : `names a ${meant} that is`} not renamed, and --kinds ${pattern} matches nothing`,
        fix:
          isTypo || isNear
            ? `did you mean "${meant}"? If not, pass --ignore unmatched-kind.`
            : `add ${meant} to --kinds, or pass --ignore unmatched-kind.`,
      },
    ];
  });
}
