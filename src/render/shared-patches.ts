import type { Problem } from '../lib/findings/finding.js';
import { getIn, isObject, listAt, stringAt, stringsAt, type Json, type Path } from '../lib/json.js';
import { OWN_API_VERSION, type Resource } from '../lib/kube/resource.js';
import { readSelector, type Requirement } from '../lib/kube/selector.js';
import { didYouMean } from '../lib/text.js';
import { PATCHED_KINDS } from '../talos/config-specs.js';

const OWN_KINDS = ['Required', 'TalosConfigPatch'];
const SPEC_KEYS = ['order', 'selector', 'kinds', 'configPatches', 'strategicPatches'];

/** A TalosConfigPatch document: patches that are added to every object of `kinds` whose labels match `selector`. */
export interface SharedPatch {
  resource: Resource;
  order: number;
  kinds: string[];
  selector: Requirement[];
}

/** Whether it is a Required or TalosConfigPatch document, which we read and then drop from the stream. */
export function isOwnDocument({ value, host }: Resource): boolean {
  return value.apiVersion === OWN_API_VERSION && !host;
}

export function isOrder(value: Json | undefined): boolean {
  return Number.isInteger(value ?? 0);
}

/** A misspelt key would select everything or patch nothing, so every one is checked. */
function faultsOf({ kind, value }: Resource): { path: Path; says: string; fix: string }[] {
  if (!OWN_KINDS.includes(kind))
    return [
      {
        path: ['kind'],
        says: `is no kind of ${OWN_API_VERSION}`,
        fix: didYouMean(kind, OWN_KINDS) || `make it ${OWN_KINDS.join(' or ')}.`,
      },
    ];
  if (kind === 'Required') return [];
  const { spec } = value;
  if (!isObject(spec)) return [{ path: ['spec'], says: 'has no spec', fix: 'give it patches.' }];
  const isListOf = (key: string, fits: (item: Json) => boolean): boolean =>
    Array.isArray(spec[key] ?? []) && listAt(spec, key).every(fits);
  const isOperation = (item: Json): boolean =>
    Boolean(stringAt(item, 'op') && stringAt(item, 'path')) && isOrder(getIn(item, 'order'));
  const rules: [key: string, holds: boolean, wanted: string][] = [
    ['order', isOrder(spec.order), 'a whole number'],
    ['selector', readSelector(spec.selector ?? {}) !== undefined, 'a label selector, with strings for values'],
    [
      'kinds',
      isListOf('kinds', (item) => PATCHED_KINDS.some((each) => each === item)),
      `a list out of ${PATCHED_KINDS.join(', ')}`,
    ],
    ['configPatches', isListOf('configPatches', isOperation), 'a list of JSON patch operations'],
    [
      'strategicPatches',
      isListOf('strategicPatches', (item) => typeof item === 'string'),
      'a list of strings, such as "|" blocks',
    ],
  ];
  return [
    ...Object.keys(spec)
      .filter((key) => !SPEC_KEYS.includes(key))
      .map((key) => ({
        path: ['spec', key],
        says: 'has an unknown field',
        fix: didYouMean(key, SPEC_KEYS) || `remove it; a spec takes ${SPEC_KEYS.join(', ')}.`,
      })),
    ...rules
      .filter(([, holds]) => !holds)
      .map(([key, , wanted]) => ({ path: ['spec', key], says: `has a wrong ${key}`, fix: `make it ${wanted}.` })),
  ];
}

/** Sorted by name, since Helm 3 and Helm 4 order a stream differently and a template's name must not depend on that. */
export function readSharedPatches(resources: readonly Resource[]): { patches: SharedPatch[]; problems: Problem[] } {
  const patches: SharedPatch[] = [];
  const problems: Problem[] = [];
  // This order decides names, so it must never change.
  const sortKey = ({ name = '', value }: Resource): string =>
    `${name} ${stringAt(value, 'metadata', 'namespace') ?? ''}`;
  const sorted = resources
    .filter(isOwnDocument)
    .sort((left, right) => Number(sortKey(left) > sortKey(right)) - Number(sortKey(left) < sortKey(right)));
  for (const resource of sorted) {
    const faults = faultsOf(resource);
    const previous = patches.at(-1)?.resource;
    if (
      resource.kind === 'TalosConfigPatch' &&
      (resource.name === undefined || (previous && sortKey(previous) === sortKey(resource)))
    ) {
      faults.push({
        path: ['metadata', 'name'],
        says: 'has no name of its own',
        fix: 'give it one: names settle the order of equal patches.',
      });
    }
    problems.push(
      ...faults.map((fault): Problem => ({ code: 'invalid-config-patch', resource, ...fault, fix: fault.fix.trim() })),
    );
    if (faults.length > 0 || resource.kind === 'Required') continue;
    const { spec } = resource.value;
    const kinds = getIn(spec, 'kinds') ? stringsAt(spec, 'kinds') : ['TalosConfigTemplate'];
    patches.push({
      resource,
      kinds,
      order: Number(getIn(spec, 'order') ?? 0),
      selector: readSelector(getIn(spec, 'selector') ?? {}) ?? [],
    });
  }
  return { patches, problems };
}
