import { groupBy } from '../lib/collections.js';
import { samePath, type Json } from '../lib/json.js';
import { originsIn } from '../lib/placeholder.js';
import { deletedAt } from '../capi/state.js';
import { stampOf } from '../naming/digest.js';
import { helmReleaseOf, releaseTitle } from './owner.js';
import { changesOf, isDroppedNull } from './effects/fields.js';
import type { ReleaseId } from '../system/helm/records.js';
import { keyInAnyGroup } from '../lib/kube/identity.js';
import { findReferences } from '../lib/kube/references.js';
import { ANNOTATION, annotationOf, type Resource } from '../lib/kube/resource.js';
import { indexOf } from '../lib/kube/lookup.js';
import { liveSpecChanges } from './effects/live-spec.js';
import { finalNewlinesOf } from '../naming/newlines.js';
import type { Pin } from '../config/pins.js';
import type { Link, LivePin, Renaming, Template } from '../render/renaming.js';
import { Ownership } from '../capi/ownership.js';

/** What runs now. */
export interface Running {
  release: ReleaseId;
  live: readonly Resource[];
  /** The release's deployed manifest, with its names as they stand. */
  deployed: Renaming;
  /** The earlier templates in that manifest. */
  carried: readonly Resource[];
  /** Helm is to take objects from other releases. */
  takesOwnership: boolean;
}

export interface Kept {
  pin: LivePin;
  live: Resource;
}

/**
 * A live spec cannot show a field that the chart has since dropped, nor where a run-time value came from. So whatever
 * it was made from has to agree too, as far as that is on record.
 */
function hasSameSpec({ kind, spec, digest }: Template, live: Resource, deployed: Json | undefined): boolean {
  if (liveSpecChanges(kind, live.value.spec, spec).length > 0) return false;
  const stamp = annotationOf(live.value, ANNOTATION.digest);
  if (stamp === stampOf(digest)) return true;
  if (deployed) return changesOf(deployed, spec).every(isDroppedNull);
  return stamp === undefined || (kind.startsWith('Talos') && originsIn(spec ?? null).length === 0);
}

/** Final newlines come from the live template, but for a Job's from its script, since run-time values bring their own. */
function newlinesOf(template: Template, live: Resource, deployed: Template | undefined): Pin['newlines'] {
  if (!template.resource.host) return finalNewlinesOf(live);
  if (deployed) return finalNewlinesOf(deployed.resource);
  return annotationOf(live.value, ANNOTATION.digest) ? {} : finalNewlinesOf(template.resource);
}

/** Finds the rendered templates whose pools already run the same spec under another name. */
export function templatesToKeep(
  renaming: Renaming,
  { release, live, deployed, carried, takesOwnership }: Running,
): Kept[] {
  const [findLive, members] = [indexOf(live), new Ownership(live)];
  const earlier = new Map(deployed.templates.map((template) => [keyInAnyGroup(template), template]));
  // A carried template was copied with its defaults, which then count as the chart's. Only the Talos kinds have none.
  const findCarried = indexOf(carried.filter(({ kind }) => !kind.startsWith('Talos')));
  const deployedSpec = (template: Resource): Json | undefined =>
    earlier.get(keyInAnyGroup(template))?.spec ?? findCarried(template)?.value.spec;
  const uses = groupBy(
    renaming.links.filter(({ via }) => via === 'object'),
    ({ targets: [target] }) => target,
  );

  /** What the live consumer names in that place, and then what its machines still run while it rolls. */
  const inUseAt = (link: Link): Resource[] => {
    const consumer = findLive(link.resource);
    const sets = members
      .ownedBy(consumer)
      .filter((set) => set.kind === 'MachineSet' && members.ownedBy(set).length > 0);
    return (consumer ? [consumer, ...sets] : []).flatMap((user) => {
      const ofKind = findReferences(user).filter(({ kind, path }) => kind === link.kind && path[0] === 'spec');
      const here = ofKind.length === 1 ? ofKind : ofKind.filter(({ path }) => samePath(path, link.path));
      return here.flatMap((reference) => findLive(reference) ?? []);
    });
  };
  const isAvailable = (template: Resource): boolean =>
    !deletedAt(template) &&
    (takesOwnership || releaseTitle(helmReleaseOf(template) ?? release) === releaseTitle(release));

  const found = renaming.templates.flatMap((template) => {
    const candidates = template.managed ? (uses.get(template) ?? []).flatMap(inUseAt).filter(isAvailable) : [];
    const own = candidates.find((each) => hasSameSpec(template, each, deployedSpec(each)));
    return own && own.name !== template.name ? [{ template, own }] : [];
  });

  // Two templates cannot share a name. The one that the chart calls so comes first.
  const taken = new Set(renaming.templates.map(keyInAnyGroup));
  const isNamesake = ({ template, own }: (typeof found)[number]): number => Number(template.givenName === own.name);
  return found
    .sort((left, right) => isNamesake(right) - isNamesake(left))
    .flatMap(({ template, own }): Kept[] => {
      const key = keyInAnyGroup(own);
      if (taken.has(key)) return [];
      taken.add(key);
      const { kind, namespace = '', givenName: name, digest } = template;
      const newlines = newlinesOf(template, own, earlier.get(key));
      return [
        { live: own, pin: { kind, namespace, name, digest: stampOf(digest), newlines, liveName: own.name ?? name } },
      ];
    });
}
