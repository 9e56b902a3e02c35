// A template is adopted when it keeps the name of a live template that has the same spec, so that its pools do not
// roll. For example, a release that ran `workers` before talos-hash keeps that name until the spec changes.
import { isMachineSet } from '../capi/kinds.js';
import { Ownership } from '../capi/ownership.js';
import { deletedAt } from '../capi/state.js';
import type { Pin } from '../config/pins.js';
import { groupBy } from '../lib/collections.js';
import { samePath, type Json } from '../lib/json.js';
import { keyInAnyGroup } from '../lib/kube/identity.js';
import { indexOf } from '../lib/kube/lookup.js';
import { findReferences } from '../lib/kube/references.js';
import { ANNOTATION, annotationOf, type Resource } from '../lib/kube/resource.js';
import { Stream } from '../lib/kube/stream.js';
import { originsIn } from '../lib/placeholder.js';
import { stampOf } from '../naming/digest.js';
import { finalNewlinesOf } from '../naming/newlines.js';
import { buildRenaming } from '../render/build.js';
import { isCarried } from '../render/gather.js';
import type { Link, LivePin, RenameOptions, Renaming, Template } from '../render/renaming.js';
import { isTemplate } from '../render/templates.js';
import { changesOf, isDroppedNull, type FieldChange } from './effects/fields.js';
import { hasDefaults, liveSpecChanges } from './effects/live-spec.js';
import { helmReleaseOf, isOwnedBy, isReserved } from './owner.js';
import type { ReleaseState } from './state.js';

/** A live template that goes on serving, and the pin that gives its name to the rendered one. */
export interface Adopted {
  live: Resource;
  pin: LivePin;
}

/** The live templates whose name a rendered one may take, the best first. */
export type Candidates = (renaming: Renaming, state: ReleaseState) => (template: Template) => Resource[];

/** `upgrade` asks the cluster each time, so it can keep any name: that of whatever the template's pools run. */
export function templatesInUse({ takesOwnership }: { takesOwnership: boolean }): Candidates {
  return ({ links }, { release, live }) => {
    const [findLive, ownership] = [indexOf(live), new Ownership(live)];
    const linksTo = groupBy(
      links.filter(({ via }) => via === 'object'),
      ({ targets: [target] }) => target,
    );
    /** What the live consumer names in that place, and then what its machines still run while it rolls. */
    const inUseAt = (link: Link): Resource[] => {
      const consumer = findLive(link.resource);
      const sets = ownership.ownedBy(consumer).filter((set) => isMachineSet(set) && ownership.ownedBy(set).length > 0);
      return (consumer ? [consumer, ...sets] : []).flatMap((user) => {
        const ofKind = findReferences(user).filter(({ kind, path }) => kind === link.kind && path[0] === 'spec');
        const here = ofKind.length === 1 ? ofKind : ofKind.filter(({ path }) => samePath(path, link.path));
        return here.flatMap((reference) => findLive(reference) ?? []);
      });
    };
    const mayTake = (template: Resource): boolean =>
      takesOwnership || !helmReleaseOf(template) || (release !== undefined && isOwnedBy(template, release));
    return (template) =>
      (linksTo.get(template) ?? []).flatMap(inUseAt).filter((each) => !deletedAt(each) && mayTake(each));
  };
}

/** Whether a template's pools have its hashed name already. A pin would move them back, and so roll them. */
export function runsUnderHashedName(live: readonly Resource[]): (template: Template) => boolean {
  const findLive = indexOf(live);
  const references = live.filter((each) => !isMachineSet(each)).flatMap((each) => findReferences(each));
  const named = new Set(references.map(keyInAnyGroup));
  return (template) =>
    template.name === template.sourceName || (findLive(template) !== undefined && named.has(keyInAnyGroup(template)));
}

/** A pin in a config file can keep one name only: the chart's own. */
export const templatesUnderSourceName: Candidates = (_, { live }) => {
  const [findLive, isHashed] = [indexOf(live.filter((each) => !isReserved(each))), runsUnderHashedName(live)];
  return (template) => (isHashed(template) ? [] : [findLive({ ...template, name: template.sourceName }) ?? []].flat());
};

/** Compares rendered templates with live ones, and with what the deployed manifest says that those were made from. */
export class TemplateComparer {
  private readonly deployed: Map<string, Template>;
  private readonly findCarried: (template: Resource) => Resource | undefined;

  constructor({ deployed }: ReleaseState) {
    this.deployed = new Map(deployed?.renaming.templates.map((template) => [keyInAnyGroup(template), template]));
    // A carried template was copied with its defaults, which then count as the chart's.
    this.findCarried = indexOf(deployed?.objects.filter((each) => isCarried(each) && hasDefaults(each.kind)) ?? []);
  }

  /**
   * Undefined if both have the same spec. A live spec cannot show a field that the chart has since dropped, nor where a
   * run-time value came from. So its digest or the deployed manifest has to agree too, where there is one.
   */
  changes(template: Template, live: Resource): FieldChange[] | undefined {
    const { kind, spec, digest } = template;
    const visible = liveSpecChanges(kind, live.value.spec, spec);
    if (visible.length > 0) return visible;
    const stamp = annotationOf(live.value, ANNOTATION.digest);
    if (stamp === stampOf(digest)) return undefined;
    const deployed = this.deployedSpec(live);
    const recorded = deployed ? changesOf(deployed, spec).filter((change) => !isDroppedNull(change)) : [];
    if (recorded.length > 0) return recorded;
    const hidesNothing = !hasDefaults(kind) && originsIn(spec ?? null).length === 0;
    return deployed || stamp === undefined || hidesNothing ? undefined : [];
  }

  /** Final newlines come from the live template, but for a Job's from its script: run-time values bring their own. */
  finalNewlines(template: Template, live: Resource): Pin['newlines'] {
    if (!template.resource.host) return finalNewlinesOf(live);
    const deployed = this.deployed.get(keyInAnyGroup(live));
    if (deployed) return finalNewlinesOf(deployed.resource);
    return annotationOf(live.value, ANNOTATION.digest) ? {} : finalNewlinesOf(template.resource);
  }

  private deployedSpec(live: Resource): Json | undefined {
    return this.deployed.get(keyInAnyGroup(live))?.spec ?? this.findCarried(live)?.value.spec;
  }
}

function adoptOnce(renaming: Renaming, state: ReleaseState, candidates: Candidates): Adopted[] {
  const [candidatesFor, comparer] = [candidates(renaming, state), new TemplateComparer(state)];
  const matches = renaming.templates
    .filter(({ managed }) => managed)
    .flatMap((template) => {
      const live = candidatesFor(template).find((each) => !comparer.changes(template, each));
      return live && live.name !== template.name ? [{ template, live }] : [];
    });

  // Two templates cannot share a name. The one that the chart calls so comes first.
  const taken = new Set(renaming.templates.map(keyInAnyGroup));
  const rank = ({ template, live }: (typeof matches)[number]): number => (template.givenName === live.name ? 0 : 1);
  return matches
    .sort((left, right) => rank(left) - rank(right))
    .flatMap(({ template, live }): Adopted[] => {
      if (taken.has(keyInAnyGroup(live))) return [];
      taken.add(keyInAnyGroup(live));
      const { kind, namespace = '', givenName: name, digest } = template;
      const newlines = comparer.finalNewlines(template, live);
      return [{ live, pin: { kind, namespace, name, digest: stampOf(digest), newlines, liveName: live.name ?? name } }];
    });
}

/** Finds the rendered templates that one of their `candidates` can stand for. */
export function adoptTemplates(
  stream: Stream,
  options: RenameOptions,
  state: ReleaseState,
  candidates: Candidates,
): Adopted[] {
  const adopted: Adopted[] = [];
  for (;;) {
    const renaming = buildRenaming(stream, { ...options, livePins: adopted.map(({ pin }) => pin) });
    const more = adoptOnce(renaming, state, candidates).filter(({ live }) => !adopted.some((old) => old.live === live));
    adopted.push(...more);
    // A template that names another is hashed with that one's name in it, so one adoption can lead to the next.
    if (more.length === 0 || !renaming.links.some(({ resource }) => isTemplate(resource, options))) return adopted;
  }
}
