import {
  formatPath,
  getIn,
  hasChildren,
  isObject,
  listAt,
  startsWith,
  stringAt,
  walk,
  type Json,
  type Path,
} from '../../lib/json.js';
import { describe } from '../../lib/kube/identity.js';
import { fromPointer } from '../../lib/pointer.js';
import { redacted } from '../../lib/secrets/show.js';
import { flowText } from '../../lib/yaml/write.js';
import { isSidero } from '../config-specs.js';
import { legacyDocument, type Config } from '../config.js';
import { readConfigSpelling } from '../text.js';
import { Build, MAX_TRACED_FAULTS } from './build.js';
import type { Step } from './steps.js';

export function nameOfStep({ place: { resource, path } }: Step): string {
  return `${formatPath(path.slice(-2))} of ${describe(resource)}`;
}

/** What a step writes at `path`, as far as the step alone shows. */
function writtenAt({ form, patch }: Step, path: Path): Json | undefined {
  if (form === 'json') {
    const target = fromPointer(stringAt(patch, 'path') ?? '');
    const writes = ['add', 'replace'].includes(stringAt(patch, 'op') ?? '') && startsWith(path, target);
    return writes ? getIn(patch, 'value', ...path.slice(target.length)) : undefined;
  }
  const documents = typeof patch === 'string' ? readConfigSpelling(patch) : undefined;
  return documents && getIn(legacyDocument(documents.filter(isObject)), ...path);
}

const INTERFACES = ['machine', 'network', 'interfaces'];

/**
 * The fix for a control plane's VIP on an interface that a Server's patch creates. Reordering cannot help, since a JSON
 * "add" inserts a second interface where a merge is meant.
 */
function vipPatches(first: Step, later: Step): string | undefined {
  const [index = 0, field] = fromPointer(stringAt(first.patch, 'path') ?? '').slice(INTERFACES.length);
  const vip = field === 'vip' ? getIn(first.patch, 'value') : getIn(first.patch, 'value', 'vip');
  const interfaces = listAt(writtenAt(later, INTERFACES));
  const link = interfaces[index === '-' ? 0 : Number(index)];
  const key = ['interface', 'deviceSelector'].find((each) => getIn(link, each));
  if (!vip || !key) return undefined;
  const patch = (network: Json): string => flowText(redacted({ machine: { network } }));
  return (
    `make both strategic patches, which merge by interface. In ${describe(first.owner)}: ${patch({ interfaces: [{ [key]: getIn(link, key) ?? null, vip }] })} ` +
    `and in ${describe(later.owner)}: ${patch(writtenAt(later, ['machine', 'network']) ?? { interfaces })}`
  );
}

/** For a step that fails because a path does not exist: the later step that creates it, and what to do about that. */
export function laterStepThatCreates(
  failed: Step,
  missing: string,
  steps: readonly Step[],
): { step: Step; fix: string } | undefined {
  const step = steps
    .slice(steps.indexOf(failed) + 1)
    .find((later) => writtenAt(later, fromPointer(missing)) !== undefined);
  if (!step) return undefined;
  const asStrategic = 'write this patch as a strategic one, which creates its own parents.';
  const isOneList = step.owner === failed.owner && step.form === 'json' && failed.form === 'json';
  if (isOneList) return { step, fix: 'give the later patch a lower order, such as "order: -1", or move it up.' };
  const why =
    step.owner === failed.owner
      ? 'configPatches run before strategicPatches'
      : `${isSidero(failed.owner) ? "a ServerClass's" : "the provider's"} patches run before those of a ${step.owner.kind}`;
  return { step, fix: `${why}, whatever their order; ${vipPatches(failed, step) ?? asStrategic}` };
}

const valueAt = (config: Config, path: Path): Json | undefined => getIn(legacyDocument(config), ...path);

/** JSON patches that replace a whole branch, and with it something that an earlier patch had put there. */
export function overwrites(build: Build): { step: Step; earlier: Step; lost: Path; fix: string }[] {
  const found = [];
  const firstPatch = build.steps.findIndex(({ form }) => form !== 'base');
  for (const { index, path, before } of build.replacements) {
    const step = build.steps[index] as Step;
    let lost: Path | undefined;
    walk(before, (value, inner) => {
      if (lost || hasChildren(value) || getIn(step.patch, 'value', ...inner) !== undefined) return;
      if (valueAt(build.configAfter(firstPatch), [...path, ...inner]) === undefined) lost = [...path, ...inner];
    });
    if (!lost) continue;
    const wanted: Path = lost;
    const earlier = build.stepThatIntroduced((config) => valueAt(config, wanted) !== undefined, index);
    const fix =
      vipPatches(earlier, step) ??
      'write the later patch as a strategic one, which merges, or aim it at a deeper path.';
    if (found.push({ step, earlier, lost: wanted, fix }) === MAX_TRACED_FAULTS) break;
  }
  return found;
}
