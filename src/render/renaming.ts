import type { Script } from '../naming/jobs/script.js';
import type { Problem } from '../lib/findings/finding.js';
import type { Json, JsonObject } from '../lib/json.js';
import type { Options } from '../config/options.js';
import type { Pin } from '../config/pins.js';
import type { Change, Place, Resource } from '../lib/kube/resource.js';
import type { Reference } from '../lib/kube/references.js';
import type { RedactionOptions } from '../lib/secrets/show.js';
import type { PatchOrder } from './patch-order.js';

/** An object that others name, and that may get a new name. */
export interface Target {
  resource: Resource;
  group: string;
  kind: string;
  namespace: string | undefined;
  /** Its name in the input. */
  givenName: string;
  /** Its name in the output. */
  name: string;
}

export interface Template extends Target {
  /** The chart's name for it, which differs from `givenName` in a stream that was rendered before. */
  sourceName: string;
  /** What was hashed; undefined, like the digest, when the template is invalid. */
  spec: Json | undefined;
  digest: string | undefined;
  /** False when it is skipped or invalid, and so left alone. */
  managed: boolean;
  /** The pin that keeps its name. `spec` then ends its strings as the live one does. */
  pin?: Pin;
}

/** A name in the stream, and what it was found to mean. */
export interface Link extends Reference {
  via: 'object' | 'rule' | 'command';
  targets: Target[];
  /** The targets get different names, and there is room for one. */
  ambiguous: boolean;
}

/** A pin that `upgrade` has worked out from the cluster, where the template may go by any name. */
export interface LivePin extends Pin {
  liveName: string;
}

export interface RenameOptions extends Options, RedactionOptions {
  /** They beat `pins`. */
  livePins?: readonly LivePin[];
  /** Rename nothing: take the names as they stand. */
  asIs: boolean;
  /** Only the output and the findings are wanted, so Cluster API objects that bear on neither can go unread. */
  outputOnly?: boolean;
}

/** Everything that a run knows. The stream, the findings and every report are views of it. */
export interface Renaming {
  options: RenameOptions;
  /** Every resource that can concern us, those in heredocs included. */
  resources: Resource[];
  scripts: Script[];
  templates: Template[];
  /** The Jobs that get a new name. */
  jobs: Target[];
  /** Every role and binding, when a script creates a template. */
  rbac: Resource[];
  links: Link[];
  patchOrder: PatchOrder;
  /** A change to an object in a heredoc is also part of the change to its host. */
  changes: Map<Resource, Change>;
  /** What stood in the way of reading a template. */
  problems: Problem[];
}

export const NAME_PATH: Place['path'] = ['metadata', 'name'];

export function valueAfter({ changes }: Renaming, resource: Resource): JsonObject {
  return changes.get(resource)?.value ?? resource.value;
}

export function documentChanges({ changes }: Renaming): Map<Resource, Change> {
  return new Map([...changes].filter(([resource]) => !resource.host));
}

/** A renaming's resources as the post-renderer emits them. */
export function resourcesAfter(renaming: Renaming): Resource[] {
  const names = new Map(renaming.templates.map(({ resource, name }) => [resource, name]));
  return renaming.resources.map((resource) => ({
    ...resource,
    name: names.get(resource) ?? resource.name,
    value: valueAfter(renaming, resource),
  }));
}
