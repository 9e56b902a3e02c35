import { CORE_GROUP } from '../../lib/kube/groups.js';
import { baseRevision, type ReleaseId, type Revision } from '../../system/helm/records.js';
import type { Resource } from '../../lib/kube/resource.js';
import { Stream } from '../../lib/kube/stream.js';
import { listingOnce, listLive, namespacesOf, type Lister } from '../../release/live.js';
import { DEFAULT_OPTIONS } from '../../config/options.js';
import { comparedTypes } from '../../release/compare-live.js';
import { markable, rememberedOptions } from '../../release/marks.js';
import type { ApiType, Cluster } from '../../system/kubectl/cluster.js';
import { buildRenaming } from '../../render/build.js';
import type { RenameOptions, Renaming } from '../../render/renaming.js';
import type { GivenOptions } from '../../render/render.js';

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

/** One look at a release. It lists each namespace once, however many pools there are. */
export class Survey {
  readonly base: Revision | undefined;
  readonly options: RenameOptions;
  readonly deployed: Manifest;
  private readonly lister: Lister;

  constructor(
    readonly release: ReleaseId,
    readonly revisions: readonly Revision[],
    private readonly given: GivenOptions,
    private readonly types: readonly ApiType[],
    private readonly cluster: Cluster,
  ) {
    const { namespace } = release;
    this.lister = listingOnce(cluster);
    this.base = baseRevision(revisions);
    const stream = Stream.of(this.base?.manifest ?? '', namespace);
    const remembered = rememberedOptions(stream.mentioning([CORE_GROUP]));
    this.options = { ...DEFAULT_OPTIONS, ...remembered, ...given, asIs: false, namespace };
    this.deployed = manifestOf(stream, this.options);
  }

  get nextNumber(): number {
    return (this.revisions[0]?.number ?? 0) + 1;
  }

  /** The Cluster API objects of the revisions that have failed since the deployed one, the newest first. */
  failedObjects(): Resource[] {
    return this.revisions
      .filter(({ status, number }) => status === 'failed' && number >= (this.base?.number ?? 0))
      .flatMap(({ manifest }) => Stream.of(manifest, this.release.namespace).mentioning([CORE_GROUP]));
  }

  /** The release once Helm has deployed one more revision. */
  after(revision: Revision): Survey {
    return new Survey(this.release, [revision, ...this.revisions], this.given, this.types, this.cluster);
  }

  /** The live objects that bear on the deployed revision, and on a render of the next. */
  live(rendered: Renaming = this.deployed.renaming): Promise<Resource[]> {
    const resources = [...this.deployed.renaming.resources, ...rendered.resources];
    return this.list(comparedTypes(this.types, { ...rendered, resources }), resources);
  }

  /** Only those of the kinds that can name a template in the deployed revision, which is quicker. */
  liveConsumers(): Promise<Resource[]> {
    const { renaming } = this.deployed;
    const consumers = [...renaming.links.map(({ resource }) => resource), ...markable(renaming.resources)];
    const kinds = new Set(consumers.map(({ kind }) => kind));
    return this.list(
      comparedTypes(this.types, renaming).filter(({ kind }) => kinds.has(kind)),
      renaming.resources,
    );
  }

  private list(types: readonly ApiType[], resources: readonly Resource[]): Promise<Resource[]> {
    const { namespace } = this.release;
    return listLive(this.lister, types, [namespace, ...namespacesOf(resources, namespace)]);
  }
}
