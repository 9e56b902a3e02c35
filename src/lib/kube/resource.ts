import { getIn, stringAt, type JsonObject, type Path } from '../json.js';
import type { BlockScalar } from '../yaml/block.js';
import { identify, type Identity } from './identity.js';

export const OWN_API_VERSION = 'talos-hash/v1';
export const MANAGED_LABEL = 'talos-hash/managed';
export const ANNOTATION = {
  sourceName: 'talos-hash/source-name',
  digest: 'talos-hash/digest',
  skip: 'talos-hash/skip',
  ignore: 'talos-hash/ignore',
  carried: 'talos-hash/carried',
  resourcePolicy: 'helm.sh/resource-policy',
  hook: 'helm.sh/hook',
  releaseName: 'meta.helm.sh/release-name',
  releaseNamespace: 'meta.helm.sh/release-namespace',
  helm4File: 'postrenderer.helm.sh/postrender-filename',
} as const;

export interface Resource extends Identity {
  value: JsonObject;
  /** The chart file that rendered it. */
  source: string | undefined;
  blocks: readonly BlockScalar[];
  /** The keys of flow mappings that have no value written. */
  emptyInFlow?: readonly Path[];
  /** The scalar that nothing but white space follows in its document. */
  finalScalar: Path | undefined;
  /** For an object in a heredoc: the string that holds the script, and the Job or CronJob that runs it. */
  host?: Place & { workload: Resource };
  /** It has no spec, and only tells kubectl which object to delete or look at. */
  isOperand?: boolean;
  lineOf(path: Path): number;
}

export interface Place {
  resource: Resource;
  path: Path;
}

/** Parses on demand, so that a document which cannot concern us costs one search. */
export interface ResourceSource {
  /** The resources of every document that may hold one of `words`, however it is spelled, or that `also` picks. */
  mentioning(words: readonly string[], also?: (text: string) => boolean): Resource[];
}

/** A resource's new value; `null` drops it. */
export interface Change {
  value: JsonObject | null;
  /** Block scalars to write in double quotes, with their value unchanged. */
  requote: readonly Path[];
}

/** An object of the cluster, which has no place in any file. */
export function liveResource(value: JsonObject): Resource {
  return {
    ...identify(value, undefined),
    value,
    source: undefined,
    blocks: [],
    finalScalar: undefined,
    lineOf: () => 0,
  };
}

export function annotationOf(value: JsonObject, key: string): string | undefined {
  return stringAt(value, 'metadata', 'annotations', key);
}

export function labelOf({ value }: Resource, key: string): string | undefined {
  return stringAt(value, 'metadata', 'labels', key);
}

export function isSkipped({ value }: Resource): boolean {
  const skip = getIn(value, 'metadata', 'annotations', ANNOTATION.skip);
  return skip === 'true' || skip === true;
}

export function isManaged({ value }: Resource): boolean {
  return getIn(value, 'metadata', 'labels', MANAGED_LABEL) === 'true';
}

/** Helm leaves it on the cluster when a release drops it. */
export function isKept({ value }: Resource): boolean {
  return annotationOf(value, ANNOTATION.resourcePolicy) === 'keep';
}

export function isHook({ value }: Resource): boolean {
  return annotationOf(value, ANNOTATION.hook) !== undefined;
}
