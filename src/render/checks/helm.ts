import { isControlPlane, poolKindOf } from '../../capi/kinds.js';
import { poolReader } from '../../capi/read.js';
import { equal, getIn, samePath, setIn, type Json, type Path } from '../../lib/json.js';
import { isProviderGroup } from '../../lib/kube/groups.js';
import type { Problem } from '../../lib/findings/finding.js';
import { cameThroughHelm4, DROPS_FINAL_NEWLINE, gainsBlankLines } from '../helm-versions.js';
import { ANNOTATION, isHook, type Resource } from '../../lib/kube/resource.js';
import { isConfigText } from '../../naming/newlines.js';
import { documentChanges, type RenameOptions, type Renaming } from '../renaming.js';
import type { BlockScalar } from '../../lib/yaml/block.js';

/** Templates, and what a MachinePool or a single Machine names in their place. */
function describesMachines({ group, kind }: Resource): boolean {
  const isOfMachineProvider = /^(bootstrap|controlplane|infrastructure)\./.test(group) && isProviderGroup(group);
  return kind === 'TalosConfigPatch' || (isOfMachineProvider && /(Template|Config|Machine|MachinePool)$/.test(kind));
}

/** Whether a pool may replace its machines for another text in this place. */
function mayRoll(resource: Resource, path: Path): boolean {
  const fieldsWith = (text: string): Json =>
    poolReader([])({ ...resource, value: setIn(resource.value, path, text) }).map(
      ({ fields, uncertainFields, patchInputs }) => [fields, uncertainFields, patchInputs],
    );
  return !equal(fieldsWith('one'), fieldsWith('another'));
}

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
    .filter((resource) => describesMachines(resource) || poolKindOf(resource))
    .flatMap((resource) =>
      resource.blocks.filter(({ path }) => path[0] === 'spec').map((block) => ({ resource, block })),
    );
  return [...inSpecs, ...[...inputs].map(([block, resource]) => ({ resource, block }))];
}

/**
 * A problem with a block, unless it is in a harmless field of a pool. It is an error where Helm 4 has handed a pool's
 * own text to the bare post-renderer, since Helm hides a warning and then applies what it has altered.
 */
function ofBlock(problem: Problem, { asIs, forFlux }: RenameOptions): Problem[] {
  const { resource, path } = problem;
  const isPool = poolKindOf(resource) !== undefined;
  if (isPool && !mayRoll(resource, path)) return [];
  return [{ ...problem, isDoubtful: asIs || forFlux || !isPool || !cameThroughHelm4(resource) }];
}

function newlineCure(resource: Resource): string {
  const live = 'See the live text with kubectl get -o yaml.';
  const has =
    'If it ends in a newline (|), or is not installed yet, write | in the chart and put a comment line after the block.';
  const hasLost = 'If it has lost the newline (|-), write |- and put a comment line after the block.';
  const cure = `keep the text as it runs now. ${live} ${has} ${hasLost}`;
  return cameThroughHelm4(resource)
    ? `${cure} If the chart has |- already, --ignore helm-final-newline is safe too. "helm talos-hash upgrade" needs none of this.`
    : cure;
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
    const effect = isControlPlane(resource) ? 'replaces the control plane' : 'can replace machines';
    const says = `ends in a block whose last newline ${DROPS_FINAL_NEWLINE} ${hasNewline ? 'can drop' : 'may have dropped'}, which ${effect}`;
    return ofBlock({ code: 'helm-final-newline', resource, path, says, fix: newlineCure(resource) }, renaming.options);
  });
}

export function foldedBlocks(renaming: Renaming): Problem[] {
  return blocksThatRollMachines(renaming).flatMap(({ resource, block }) => {
    const { path, value, folded } = block;
    // A renamed template's are quoted before Helm prints them again.
    const keepsBlankLines =
      poolKindOf(resource) && value.endsWith('\n\n') && (folded || samePath(path, resource.finalScalar));
    if (!gainsBlankLines(block) && !keepsBlankLines) return [];
    const what = gainsBlankLines(block) ? 'a folded block with an indented line' : 'a block that ends in blank lines';
    return ofBlock(
      {
        code: 'helm-folded-block',
        resource,
        path,
        says: `has ${what}, which Helm 3 and Helm 4 hand over differently`,
        fix: 'write it in the chart with "|" or in double quotes. In a running release, copy the live text, so that nothing rolls.',
      },
      renaming.options,
    );
  });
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
