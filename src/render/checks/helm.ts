import { getIn, samePath } from '../../lib/json.js';
import { isClusterApiGroup } from '../../lib/kube/groups.js';
import type { Problem } from '../../lib/findings/finding.js';
import { cameThroughHelm4, DROPS_FINAL_NEWLINE, gainsBlankLines } from '../helm-versions.js';
import { ANNOTATION, isHook, type Resource } from '../../lib/kube/resource.js';
import { isConfigText } from '../../naming/newlines.js';
import { documentChanges, type Renaming } from '../renaming.js';
import type { BlockScalar } from '../../lib/yaml/block.js';

/** The block scalars whose exact value decides whether machines are replaced. */
function blocksThatRollMachines({ resources, scripts }: Renaming): { resource: Resource; block: BlockScalar }[] {
  const inputs = new Map(
    scripts
      .flatMap(({ manifests }) => manifests.flatMap((manifest) => manifest.inputs))
      .flatMap(({ resource, path }) =>
        resource.blocks.filter((block) => samePath(block.path, path)).map((block) => [block, resource] as const),
      ),
  );
  const inSpecs = resources
    .filter(({ group, kind }) => isClusterApiGroup(group) || kind === 'TalosConfigPatch')
    .flatMap((resource) =>
      resource.blocks.filter(({ path }) => path[0] === 'spec').map((block) => ({ resource, block })),
    );
  return [...inSpecs, ...[...inputs].map(([block, resource]) => ({ resource, block }))];
}

export function finalNewlines(renaming: Renaming): Problem[] {
  const managed = new Set(renaming.templates.filter((template) => template.managed).map(({ resource }) => resource));
  return blocksThatRollMachines(renaming).flatMap(({ resource, block: { path, value } }): Problem[] => {
    if (!samePath(path, resource.finalScalar) || value === '') return [];
    const isSharedText = resource.kind === 'TalosConfigPatch' && path[1] === 'strategicPatches';
    if (isSharedText || (managed.has(resource) && isConfigText(resource, path))) return [];
    const hasNewline = value.endsWith('\n');
    // Once Helm 4 has handed a block over, a newline that is there is safe. One that is not may have been dropped.
    if (hasNewline === cameThroughHelm4(resource)) return [];
    const effect = resource.kind === 'TalosControlPlane' ? 'replaces the control plane' : 'changes what is applied';
    const says = `ends in a block whose last newline ${DROPS_FINAL_NEWLINE} ${hasNewline ? 'can drop' : 'may have dropped'}, which ${effect}`;
    return [{ code: 'helm-final-newline', resource, path, says, fix: 'put another key after the block in the chart.' }];
  });
}

export function foldedBlocks(renaming: Renaming): Problem[] {
  return blocksThatRollMachines(renaming)
    .filter(({ block }) => gainsBlankLines(block))
    .map(({ resource, block: { path } }) => ({
      code: 'helm-folded-block',
      resource,
      path,
      says: 'has a folded block with an indented line, which Helm 3 and Helm 4 hand over differently',
      fix: 'write "|" in place of ">" in the chart.',
    }));
}

/** Helm 4 hands such a value over as an ordinary empty string, so it shows only under other hosts. */
export function emptyFlowValues({ templates }: Renaming): Problem[] {
  return templates
    .filter(({ managed }) => managed)
    .flatMap(({ resource }) =>
      (resource.emptyInFlow ?? [])
        .filter((path) => path[0] === 'spec' && getIn(resource.value, ...path) === null)
        .map((path) => ({
          code: 'helm-empty-value',
          resource,
          path,
          says: 'has an empty value in a flow mapping, which is null under Helm 3 and an empty string under Helm 4',
          fix: 'write null or "" in the chart, or leave the key out.',
        })),
    );
}

/** For a stream that `helm template` printed under Helm 3, whose post-renderer would not get these objects. */
export function withheldHooks(renaming: Renaming): Problem[] {
  const path = ['metadata', 'annotations', ANNOTATION.hook];
  return [...documentChanges(renaming).keys()].filter(isHook).map((resource) => ({
    code: 'withheld-hook',
    resource,
    path,
    says: 'has to be edited, but it is a hook, and Helm 3 withholds hooks from a post-renderer',
    fix: 'make it an ordinary object, or use Helm 4.',
  }));
}
