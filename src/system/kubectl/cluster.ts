import { UsageError } from '../../lib/errors.js';
import type { Json, JsonObject } from '../../lib/json.js';
import type { ApplyMethod } from '../helm/apply-method.js';
import type { Resource } from '../../lib/kube/resource.js';
import type { CommandLine } from './command-line.js';

/** A namespace, or every one. */
export type Scope = string | typeof ALL_NAMESPACES;
export const ALL_NAMESPACES = Symbol('all namespaces');

/** A namespaced resource type that the server can list: one line of `kubectl api-resources`. */
export interface ApiType {
  /** As kubectl takes it: `machinedeployments.cluster.x-k8s.io`. */
  name: string;
  plural: string;
  apiVersion: string;
  group: string;
  kind: string;
}

/** `refused` is any other answer of the server, such as a failed validation. */
export type ClusterFailure = 'forbidden' | 'not-found' | 'conflict' | 'unreachable' | 'refused';

/** A request that failed. The message is kubectl's, for the user. Code tests `reason`, never the message. */
export class ClusterError extends UsageError {
  constructor(
    readonly reason: ClusterFailure,
    message: string,
  ) {
    super(message);
  }
}

export function failedAs(reason: ClusterFailure, error: unknown): error is ClusterError {
  return error instanceof ClusterError && error.reason === reason;
}

export interface ListOptions {
  /** A label selector. */
  selector?: string;
  managedFields?: boolean;
}

export interface Listing {
  objects: Resource[];
  /** False when some type could not be listed in every namespace. */
  everywhere: boolean;
}

/** An object that the server refused in a dry run, such as a template whose immutable spec has changed. */
export interface Refusal {
  object: Resource;
  /** `denied` is by a policy, a webhook or RBAC; `invalid` is any other failed validation. */
  cause: 'conflict' | 'immutable' | 'denied' | 'invalid';
  /** The server's words, without the values that they quote. */
  reason: string;
  /** The field managers that it is in conflict with. */
  managers: string[];
}

/** The ways of applying that a dry run can imitate. */
export type ProbeMethod = Exclude<ApplyMethod, 'server-first'>;

/**
 * The management cluster, as in `cluster.list(types, 'tenant-a')`. Each method is one call of kubectl, however many
 * objects it concerns, and fails with a ClusterError.
 */
export interface Cluster {
  readonly context: string;
  /** The namespace that was asked for, else the context's. */
  readonly namespace: string;
  /** Writes a command for the user to paste, which reaches this cluster. */
  readonly commandLine: CommandLine;
  types(): Promise<ApiType[]>;
  /** The schemas of one API version, such as `cluster.x-k8s.io/v1beta2`. By default every account may read them. */
  openApi(apiVersion: string): Promise<Json>;
  /** Fails if any of the types cannot be listed. */
  list(types: readonly ApiType[], scope: Scope, options?: ListOptions): Promise<Resource[]>;
  /** Lists every namespace, and leaves out the types for which that is forbidden. */
  listPermitted(types: readonly ApiType[]): Promise<Listing>;
  /** Those of the objects that exist, each in the API version that it states. `isComplete` if all could be looked for. */
  get(objects: readonly Resource[]): Promise<{ objects: Resource[]; isComplete: boolean }>;
  /** Undefined when this account may not read namespaces. */
  hasNamespace(name: string): Promise<boolean | undefined>;
  /** Fails with `conflict` if the object exists. `what` names the action in the message. */
  create(object: JsonObject, what: string): Promise<void>;
  /** Applies one JSON merge patch to each object. */
  patch(objects: readonly Resource[], patch: JsonObject, what: string): Promise<void>;
  /** Applies a merge patch with Helm as the field manager. The patch may hold secrets, so it is passed in a file. */
  patchForHelm(object: Resource, patch: JsonObject): Promise<void>;
  /** Writes an object back. One that has changed since it was read is a `conflict`. */
  replace(object: Resource): Promise<void>;
  /** Asks the server whether it would take these objects, and changes nothing. */
  tryApply(objects: readonly Resource[], method: ProbeMethod): Promise<Refusal[]>;
  /** Deletes these objects. One that is gone already is no failure. */
  removeAll(objects: readonly Resource[], what: string): Promise<void>;
  /** Deletes the object only as it was read: one that has changed since is a `conflict`. */
  remove(type: ApiType, object: Resource): Promise<void>;
}
