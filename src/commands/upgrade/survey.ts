import { unique } from '../../base/collections.js';
import { CORE_GROUP, isClusterApiGroup } from '../../capi/kinds.js';
import { baseRevision, type ReleaseId, type Revision } from '../../helm/records.js';
import type { Resource } from '../../kube/resource.js';
import { Stream } from '../../kube/stream.js';
import { listLive } from '../live.js';
import { DEFAULT_OPTIONS } from '../../options/options.js';
import { comparedTypes } from '../../pools/plan/compare.js';
import { rememberedOptions } from '../../pools/upgrade/marks.js';
import type { ApiType, Cluster } from '../../ports/cluster.js';
import { buildRenaming } from '../../rename/build.js';
import type { RenameOptions, Renaming } from '../../rename/renaming.js';
import type { GivenOptions } from '../../rename/render.js';

/** A manifest that Helm has applied or will, with its names as they stand. */
export interface Manifest {
  stream: Stream;
  /** Its Cluster API objects, carried templates included. */
  objects: Resource[];
  renaming: Renaming;
}

function manifestOf(stream: Stream, options: RenameOptions): Manifest {
  return {
    stream,
    objects: stream.mentioning([CORE_GROUP]),
    renaming: buildRenaming(stream, { ...options, asIs: true }),
  };
}

export const readManifest = (text: string, options: RenameOptions): Manifest =>
  manifestOf(Stream.of(text, options.namespace), options);

/** Lists each namespace once, however many pools there are. */
export class Listings {
  private readonly made = new Map<string, { types: ApiType[]; namespace: string; objects: Promise<Resource[]> }>();

  constructor(private readonly cluster: Cluster) {}

  of(types: ApiType[], namespace: string): Promise<Resource[]> {
    const key = [namespace, ...types.map(({ name }) => name)].join();
    const listing = this.made.get(key) ?? { types, namespace, objects: listLive(this.cluster, types, [namespace]) };
    this.made.set(key, listing);
    return listing.objects;
  }

  /** Starts the same listings again, since the next survey will most likely want them. */
  renewed(): Listings {
    const next = new Listings(this.cluster);
    // A failure counts only for whoever asks for that listing.
    for (const { types, namespace } of this.made.values()) next.of(types, namespace).catch(() => {});
    return next;
  }
}

/** One look at a release. */
export class Survey {
  readonly base: Revision | undefined;
  readonly options: RenameOptions;
  readonly deployed: Manifest;

  constructor(
    readonly release: ReleaseId,
    readonly revisions: readonly Revision[],
    given: GivenOptions,
    private readonly types: readonly ApiType[],
    private readonly listings: Listings,
  ) {
    const { namespace } = release;
    this.base = baseRevision(revisions);
    const stream = Stream.of(this.base?.manifest ?? '', namespace);
    const remembered = rememberedOptions(stream.mentioning([CORE_GROUP]));
    this.options = { ...DEFAULT_OPTIONS, ...remembered, ...given, asIs: false, namespace };
    this.deployed = manifestOf(stream, this.options);
  }

  /** The Cluster API objects of the revisions that have failed since the deployed one, the newest first. */
  failedObjects(): Resource[] {
    return this.revisions
      .filter(({ status, number }) => status === 'failed' && number >= (this.base?.number ?? 0))
      .flatMap(({ manifest }) => Stream.of(manifest, this.release.namespace).mentioning([CORE_GROUP]));
  }

  /** The live objects that bear on the deployed revision, and on a render of the next. */
  async live(rendered: Renaming = this.deployed.renaming): Promise<Resource[]> {
    const resources = [...this.deployed.renaming.resources, ...rendered.resources];
    const types = comparedTypes(this.types, { ...rendered, resources });
    const namespaces = resources
      .filter(({ group }) => isClusterApiGroup(group))
      .flatMap(({ namespace }) => namespace ?? []);
    const listings = unique([this.release.namespace, ...namespaces]).map((each) => this.listings.of(types, each));
    return (await Promise.all(listings)).flat();
  }
}
